#include "pipewhy/v1/incidents.h"

#include "api/translate.h"
#include "engine/incidents.h"
#include "report/json.h"
#include "report/text.h"

namespace pipewhy::v1 {
namespace {

static_assert(kMatches<DatasetStatus::kUnchanged, pipewhy::DatasetStatus::kUnchanged> &&
              kMatches<DatasetStatus::kOrigin, pipewhy::DatasetStatus::kOrigin> &&
              kMatches<DatasetStatus::kInherited, pipewhy::DatasetStatus::kInherited> &&
              kMatches<DatasetStatus::kUndetermined, pipewhy::DatasetStatus::kUndetermined> &&
              kMatches<DatasetStatus::kUnavailable, pipewhy::DatasetStatus::kUnavailable>);

IncidentReport ReportOn(const std::optional<std::string>& target, const IncidentOptions& options,
                        const Settings& settings) {
  return Guarded([&] {
    const InvestigationRequest request{
        .refs = {options.from, options.to},
        .target = target,
        .options = {.show_values = options.values, .findings = options.findings}};
    const Investigation result = Investigate(Open(settings), request);
    IncidentReport report{.conclusive = result.conclusive,
                          .unknowns = Public(result.unknowns),
                          .text = TextOf(result),
                          .json = ToJson(result)};
    for (const auto& incident : result.incidents) {
      const DiffResult& diff = *result.datasets.at(incident.origin).diff;
      report.incidents.push_back({incident.origin, incident.affected, Public(diff.findings)});
    }
    for (const auto& [name, state] : result.datasets)
      report.statuses[name] = static_cast<DatasetStatus>(state.status);
    return report;
  });
}

}  // namespace

IncidentReport Incidents(const IncidentOptions& options, const Settings& settings) {
  return ReportOn(std::nullopt, options, settings);
}

IncidentReport Why(const std::string& dataset, const IncidentOptions& options,
                   const Settings& settings) {
  return ReportOn(dataset, options, settings);
}

}  // namespace pipewhy::v1
