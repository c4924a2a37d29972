#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <map>

#include "base/interrupt.h"
#include "base/publish.h"
#include "cli/console.h"
#include "engine/diff.h"
#include "engine/history.h"
#include "engine/init.h"
#include "engine/scan.h"
#include "pipewhy/pipewhy.h"
#include "report/json.h"
#include "report/rows.h"
#include "report/text.h"

namespace pipewhy {
namespace {

enum ExitStatus : std::uint8_t {
  kDone = 0,
  kDifference = 1,
  kMistake = 2,
  kMissing = 3,
  kUnknown = 4
};

ExitStatus StatusOf(const Error& error) {
  if (error.LeavesUnknown()) return kUnknown;
  const bool missing =
      error.reason() == Reason::kBackendUnavailable || error.reason() == Reason::kDependencyMissing;
  return missing ? kMissing : kMistake;
}

void Complain(const char* label, const Problem& problem, ColorChoice color) {
  Page page(TerminalOf(STDERR_FILENO, color));
  page.Explain({label, Tone::kRed}, problem);
  std::fputs(page.text().c_str(), stderr);
}

/// Opened before any work, so that a path that cannot be written is a mistake and wastes no time.
std::unique_ptr<OutputFile> OpenOutput(const std::string& path) {
  try {
    return std::make_unique<OutputFile>(path);
  } catch (const Error& error) {
    throw Error(Reason::kInvalidArgument, error.what());
  }
}

class Invocation {
 public:
  explicit Invocation(const Arguments& arguments)
      : arguments_(arguments),
        operands_(arguments.operands),
        output_(OpenOutput(arguments.output)) {}

  ExitStatus Run() {
    static const std::map<std::string, ExitStatus (Invocation::*)()> kCommands{
        {"diff", &Invocation::RunDiff}, {"init", &Invocation::RunInit},
        {"scan", &Invocation::RunScan}, {"log", &Invocation::RunLog},
        {"show", &Invocation::RunShow}, {"tag", &Invocation::RunTag}};
    const ExitStatus status = (this->*kCommands.at(arguments_.command))();
    output_->Commit();
    return status;
  }

 private:
  Resources GivenResources() {
    Resources resources = arguments_.resources;
    resources.progress = progress_.progress();
    return resources;
  }

  Workspace Open() {
    Workspace workspace(arguments_.config, arguments_.store, GivenResources());
    const std::vector outputs{arguments_.output, arguments_.rows_to};
    ProtectInput(workspace.config.path, outputs);
    for (const SourceConfig& source : workspace.config.sources)
      ProtectInput(source.spec.path, outputs);
    return workspace;
  }

  std::optional<std::string> Operand(std::size_t index) const {
    return index < operands_.size() ? std::optional(operands_[index]) : std::nullopt;
  }

  template <typename Result>
  ExitStatus Print(const Result& result) {
    progress_.Stop();
    Page page(TerminalOf(output_->file().descriptor(), arguments_.color));
    if (arguments_.format == ReportFormat::kText) Write(result, page);
    output_->file().Write(arguments_.format == ReportFormat::kText ? page.text() : ToJson(result));
    return kDone;
  }

  DiffRequest MakeDiffRequest(const Workspace& workspace) const {
    const bool spreadsheet = arguments_.format == ReportFormat::kCsv;
    DiffRequest request{.operands = {operands_[0], operands_[1]},
                        .options = {.criteria = arguments_.criteria,
                                    .show_values = !arguments_.no_values,
                                    .findings = !arguments_.no_findings && !spreadsheet,
                                    .suggest_key = arguments_.format == ReportFormat::kText,
                                    .keep_rows = spreadsheet || !arguments_.rows_to.empty()},
                        .outputs = {arguments_.output, arguments_.rows_to}};
    request.options.samples = spreadsheet ? 0 : arguments_.limit.value_or(request.options.samples);
    for (const int side : kBothSides) {
      auto& options = request.read_options[side] = arguments_.read_options;
      options.insert(options.end(), arguments_.side_options[side].begin(),
                     arguments_.side_options[side].end());
    }
    const bool pinned =
        std::ranges::count(arguments_.read_options, "source_version", &ReadOption::name) > 0;
    if (pinned && IsSnapshot(workspace, operands_[0]) == IsSnapshot(workspace, operands_[1])) {
      throw Error(Reason::kInvalidArgument, "--source-version needs just one side to be a file",
                  "Use --old source_version=SHA256 or --new source_version=SHA256.");
    }
    return request;
  }

  ExitStatus RunDiff() {
    const std::string& rows_to = arguments_.rows_to;
    if (!rows_to.empty() && (arguments_.no_values || rows_to == arguments_.output)) {
      throw Error(Reason::kInvalidArgument,
                  arguments_.no_values ? "--rows-to writes values, which --no-values forbids"
                                       : "--rows-to and --output name the same file");
    }
    const RowFormat row_format = rows_to.empty() ? RowFormat::kCsv : RowFormatOf(rows_to);
    const auto rows_file = rows_to.empty() ? nullptr : OpenOutput(rows_to);
    const Workspace workspace = Open();
    const auto [result, rows] = Diff(workspace, MakeDiffRequest(workspace));
    if (rows && rows_file) {
      progress_.progress()->Begin("Writing " + rows_to);
      WriteRows(*rows, row_format, rows_file->file());
      rows_file->Commit();
    }
    if (arguments_.format != ReportFormat::kCsv) {
      Print(result);
    } else if (rows) {
      progress_.Stop();
      WriteSpreadsheet(*rows, arguments_.limit.value_or(kUnlimited), !arguments_.no_values,
                       output_->file());
      WarnBesideRows(result);
    } else {
      throw Error(result.unknowns.at(0));
    }
    if (result.verdict == Verdict::kUnknown) return kUnknown;
    return result.verdict == Verdict::kSame ? kDone : kDifference;
  }

  /// What a list of rows has no place for.
  void WarnBesideRows(const DiffResult& result) const {
    if (!result.schema.empty())
      Complain("note",
               {.detail = "the schema changed too, which only the text and JSON reports show"},
               arguments_.color);
    if (result.reordered == true)
      Complain("note", {.detail = "the rows are in another order"}, arguments_.color);
    for (const int side : kBothSides) {
      for (const auto& note : result.sides[side].reading.value_or(Reading()).notes) {
        Complain("note", {.detail = result.sides[side].name + ": " + note}, arguments_.color);
      }
    }
  }

  ExitStatus RunInit() {
    return Print(
        Init(Operand(0).value_or("."), arguments_.config, arguments_.force, GivenResources()));
  }

  ExitStatus RunScan() {
    for (const auto& target : operands_) ProtectInput(target, {arguments_.output});
    const ScanResult result = Scan(Open(), {.targets = operands_,
                                            .name = arguments_.name,
                                            .tag = arguments_.tag,
                                            .retention = arguments_.retention,
                                            .criteria = arguments_.criteria,
                                            .read_options = arguments_.read_options});
    Print(result);
    return std::ranges::all_of(result.snapshots, &Snapshot::complete) ? kDone : kUnknown;
  }

  ExitStatus RunLog() { return Print(Log(Open(), Operand(0), arguments_.limit.value_or(50))); }

  ExitStatus RunShow() { return Print(Show(Open(), operands_[0])); }

  ExitStatus RunTag() {
    const Workspace workspace = Open();
    if (arguments_.remove) {
      if (operands_.size() != 1)
        throw Error(Reason::kInvalidArgument, "--delete takes the name of one tag");
      DeleteTag(workspace, operands_[0]);
    } else if (!operands_.empty()) {
      return Print(std::vector{SetTag(workspace, operands_[0], Operand(1).value_or("latest"))});
    }
    return Print(ListTags(workspace));
  }

  const Arguments& arguments_;
  const std::vector<std::string>& operands_;
  std::unique_ptr<OutputFile> output_;
  ProgressLine progress_;
};

}  // namespace

int RunCommandLine(const std::vector<std::string>& arguments) {
  const InterruptScope interrupts;
  Arguments parsed;
  try {
    ParseArguments(arguments, parsed);
    if (!parsed.command.empty()) return Invocation(parsed).Run();
    OutputFile("").file().Write(parsed.help);
    return kDone;
  } catch (...) {
    const Error error = CurrentError();
    constexpr int kSignalled = 128;  // As shells report a signal.
    if (InterruptScope::received() != 0) return kSignalled + InterruptScope::received();
    if (error.reason() == Reason::kOutputClosed) return kSignalled + SIGPIPE;
    Complain("error", error.problem(), parsed.color);
    if (parsed.format == ReportFormat::kJson) {
      std::fputs(ToJson(error.problem()).c_str(), stdout);
      std::fflush(stdout);
    }
    return StatusOf(error);
  }
}

}  // namespace pipewhy
