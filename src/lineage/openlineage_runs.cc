#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/lists.h"
#include "lineage/importers.h"

namespace pipewhy {
namespace {

std::string RunKey(const RunEvent& event) {
  return event.run.empty() ? event.job + ' ' + event.time : event.run;
}

/// Each run as one event: inputs and outputs add up, and a facet replaces the earlier one.
std::vector<RunEvent> Accumulate(std::vector<RunEvent> events) {
  std::ranges::stable_sort(events, {}, &RunEvent::time);
  std::map<std::string, RunEvent> runs;
  for (const RunEvent& event : events) {
    RunEvent& run = runs[RunKey(event)];
    run.run = event.run;
    run.job = event.job;
    if (run.type.empty()) run.time = event.time;
    if (event.type == "COMPLETE" || event.type == "FAIL" || event.type == "ABORT")
      run.type = event.type;
    if (event.run.empty()) run.type = "COMPLETE";
    AddMissing(run.inputs, event.inputs);
    AddMissing(run.outputs, event.outputs);
    for (const auto& [output, reads] : event.reads) run.reads[output] = reads;
    for (const auto& [facet, digest] : event.code) run.code[facet] = digest;
    if (event.extraction_failed) run.extraction_failed = event.extraction_failed;
  }
  std::vector<RunEvent> ordered;
  ordered.reserve(runs.size());
  for (auto& [key, run] : runs) ordered.push_back(std::move(run));
  std::ranges::stable_sort(ordered, {}, &RunEvent::time);
  return ordered;
}

/// By output and job: the last run that completed, and any since then, which may have written too.
std::map<std::pair<std::string, std::string>, std::vector<const RunEvent*>> Writers(
    const std::vector<RunEvent>& runs) {
  std::map<std::pair<std::string, std::string>, std::vector<const RunEvent*>> writers;
  for (const RunEvent& run : runs) {
    // A run that fails early names no output, and may have touched any of its job's.
    if (run.outputs.empty() && (run.type == "FAIL" || run.type == "ABORT")) {
      for (auto& [written, current] : writers) {
        if (written.second == run.job) current.push_back(&run);
      }
    }
    for (const auto& output : run.outputs) {
      auto& current = writers[{output, run.job}];
      if (run.type == "COMPLETE") current.clear();
      current.push_back(&run);
    }
  }
  return writers;
}

void AddRun(const RunEvent& run, const std::string& output, Lineage& step) {
  const Evidence evidence{
      EvidenceKind::kOpenLineage,
      fmt::format("job {}{}, {}Z", run.job, run.run.empty() ? "" : ", run " + run.run, run.time)};
  const auto reads = run.reads.find(output);
  for (const auto& input : run.inputs) {
    const bool known =
        reads != run.reads.end() && reads->second.contains(input) && run.extraction_failed != true;
    step.Add({input, known ? std::optional(reads->second.at(input)) : std::nullopt, {evidence}});
  }
  for (const auto& [facet, digest] : run.code)
    step.code_texts[fmt::format("{} of job {}", facet, run.job)] = digest;
  if (run.type != "COMPLETE")
    step.Limit(Coverage::kPartial, run.type.empty() ? "RUN_NOT_FINISHED" : "RUN_FAILED");
  if (run.extraction_failed == true) step.Limit(Coverage::kPartial, "EXTRACTION_ERROR");
}

}  // namespace

std::vector<std::pair<std::string, Lineage>> OpenLineageSteps(const std::vector<RunEvent>& events) {
  std::vector<std::pair<std::string, Lineage>> steps;
  const auto runs = Accumulate(events);
  for (const auto& [written, writers] : Writers(runs)) {
    Lineage step = Lineage::Complete();
    for (const RunEvent* run : writers) AddRun(*run, written.first, step);
    // That a job names no input does not show that it has none.
    if (step.inputs.empty()) step.Limit(Coverage::kUnknown, "NO_INPUTS_REPORTED");
    steps.emplace_back(written.first, std::move(step));
  }
  return steps;
}

std::vector<RunEvent> CurrentEvents(const std::vector<RunEvent>& events) {
  const auto runs = Accumulate(events);
  std::set<std::string> kept;
  for (const auto& [written, writers] : Writers(runs)) {
    for (const RunEvent* run : writers) kept.insert(RunKey(*run));
  }
  // A job's last run may name its outputs in events that are yet to be imported.
  std::map<std::string, std::string> last;
  for (const RunEvent& run : runs) last[run.job] = RunKey(run);
  for (const auto& [job, key] : last) kept.insert(key);

  std::map<std::string, std::vector<RunEvent>> by_run;
  for (const RunEvent& event : events) {
    if (kept.contains(RunKey(event))) AddMissing(by_run[RunKey(event)], {event});
  }
  std::vector<RunEvent> current;
  for (const auto& [key, own] : by_run) current.insert(current.end(), own.begin(), own.end());
  return current;
}

}  // namespace pipewhy
