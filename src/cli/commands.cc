#include <cstdio>
#include <map>

#include "base/interrupt.h"
#include "cli/invocation.h"
#include "pipewhy/command_line.h"
#include "report/json.h"

namespace pipewhy {
namespace {

ExitStatus StatusOf(const Error& error) {
  if (error.LeavesUnknown()) return kUnknown;
  const bool missing = error.reason() == Reason::kBackendUnavailable ||
                       error.reason() == Reason::kDependencyMissing ||
                       error.reason() == Reason::kPreparationFailed;
  return missing ? kMissing : kMistake;
}

ExitStatus Run(const Arguments& arguments) {
  static const std::map<std::string, ExitStatus (*)(Invocation&)> kCommands{
      {"diff", RunDiff},        {"init", RunInit},       {"scan", RunScan},
      {"log", RunLog},          {"show", RunShow},       {"tag", RunTag},
      {"check", RunCheck},      {"lineage", RunLineage}, {"incidents", RunInvestigation},
      {"export", RunExport},    {"verify", RunVerify},   {"prune", RunPrune},
      {"why", RunInvestigation}};
  Invocation call(arguments);
  const ExitStatus status = kCommands.at(arguments.command)(call);
  call.Commit();
  return status;
}

}  // namespace

int RunCommandLine(const std::vector<std::string>& arguments) {
  const InterruptScope interrupts;
  Arguments parsed;
  try {
    ParseArguments(arguments, parsed);
    if (!parsed.command.empty()) return Run(parsed);
    OutputFile("").file().Write(parsed.help);
    return kDone;
  } catch (...) {
    const Error error = CurrentError();
    constexpr int kSignalled = 128;  // As shells report a signal.
    if (InterruptScope::received() != 0) return kSignalled + InterruptScope::received();
    if (error.reason() == Reason::kOutputClosed) return kSignalled + SIGPIPE;
    Complain({"error", Tone::kRed}, error.problem(), parsed.color);
    if (parsed.format == ReportFormat::kJson) {
      std::fputs(ToJson(error.problem()).c_str(), stdout);
      std::fflush(stdout);
    }
    return StatusOf(error);
  }
}

}  // namespace pipewhy
