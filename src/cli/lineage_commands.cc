#include <filesystem>

#include "cli/invocation.h"
#include "engine/check.h"
#include "engine/diff.h"
#include "engine/incidents.h"
#include "engine/lineage.h"
#include "report/csv.h"
#include "report/diagrams.h"
#include "report/html.h"
#include "report/json.h"
#include "report/markdown.h"
#include "report/text.h"
#include "report/wording/incidents.h"

namespace pipewhy {
namespace {

/// `report.csv` has the companions `report.datasets.csv` and so on.
void WriteCsvFiles(Invocation& call, const Workspace& workspace, const Investigation& result) {
  const std::string& path = call.arguments().output;
  for (const auto& [name, text] : ToCsvFiles(result)) {
    if (name.empty()) call.output().Write(text);
    if (name.empty() || path.empty()) continue;
    const std::string companion = std::filesystem::path(path).replace_extension(name + ".csv");
    ProtectWorkspace(workspace, {companion});
    const auto file = Invocation::OpenOutput(companion);
    file->file().Write(text);
    file->Commit();
  }
  if (path.empty())
    call.Note(ContextText(result.context) + ". With -o FILE, companion files hold the details.");
}

ExitStatus RunImport(Invocation& call) {
  const Arguments& arguments = call.arguments();
  if (arguments.operands.size() < 2 || arguments.format > ReportFormat::kJson) {
    throw Error(Reason::kInvalidArgument,
                "lineage import takes files or folders, and reports as text or JSON");
  }
  const std::vector paths(arguments.operands.begin() + 1, arguments.operands.end());
  for (const auto& path : paths) ProtectInput(path, {arguments.output});
  call.Print(ImportLineage(call.Open(), paths, arguments.force));
  return kDone;
}

}  // namespace

ExitStatus RunLineage(Invocation& call) {
  if (call.Operand(0) == "import") return RunImport(call);
  if (call.Operand(1))
    throw Error(Reason::kInvalidArgument, "lineage takes one name, or `import` and files");
  const LineageView view = ShowLineage(call.Open(), call.Operand(0), call.arguments().ref);
  const ReportFormat format = call.arguments().format;
  if (format <= ReportFormat::kJson) {
    call.Print(view);
  } else {
    call.output().Write(format == ReportFormat::kDot ? ToDot(view) : ToMermaid(view));
  }
  return view.context.coverage == Coverage::kComplete ? kDone : kUnknown;
}

ExitStatus RunInvestigation(Invocation& call) {
  const Arguments& arguments = call.arguments();
  const Workspace workspace = call.Open();
  DiffOptions options = call.options();
  if (arguments.format == ReportFormat::kHtml) options.Illustrate();
  const Investigation result = Investigate(workspace, {arguments.refs, call.Operand(0), options});
  const std::uint64_t limit = arguments.limit.value_or(kDefaultIncidents);
  switch (arguments.format) {
    case ReportFormat::kCsv:
      WriteCsvFiles(call, workspace, result);
      break;
    case ReportFormat::kDot:
      call.output().Write(ToDot(result));
      break;
    case ReportFormat::kHtml:
      call.output().Write(ToHtml(result, limit));
      break;
    case ReportFormat::kMarkdown:
      call.output().Write(ToMarkdown(result, limit));
      break;
    default:
      call.Print(result, limit);
  }
  if (!result.conclusive) return kUnknown;
  return result.incidents.empty() ? kDone : kDifference;
}

ExitStatus RunCheck(Invocation& call) {
  const Arguments& arguments = call.arguments();
  DiffOptions options = call.options();
  options.samples = arguments.limit.value_or(options.samples);
  if (arguments.format == ReportFormat::kHtml) options.Illustrate(arguments.limit);
  const CheckResult result =
      Check(call.Open(),
            {arguments.operands, arguments.ref.value_or("latest"), arguments.allowed, options});
  switch (arguments.format) {
    case ReportFormat::kCsv:
      call.output().Write(ToCsv(result));
      break;
    case ReportFormat::kHtml:
      call.output().Write(ToHtml(result));
      break;
    case ReportFormat::kMarkdown:
      call.output().Write(ToMarkdown(result));
      break;
    default:
      call.Print(result);
  }
  if (result.status() == CheckStatus::kUnknown) return kUnknown;
  return result.status() == CheckStatus::kFailed ? kDifference : kDone;
}

}  // namespace pipewhy
