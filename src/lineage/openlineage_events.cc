#include <filesystem>

#include "base/error.h"
#include "base/lists.h"
#include "base/sha256.h"
#include "lineage/importers.h"
#include "model/temporal.h"

namespace pipewhy {
namespace {

/// The path of a dataset in the namespace `file`, `file:/dir` or `file://host/dir`.
std::optional<std::string> LocalPath(std::string_view space, const std::string& name) {
  if (space != "file" && !space.starts_with("file:")) return std::nullopt;
  space.remove_prefix(std::min<std::size_t>(space.size(), 5));
  if (space.starts_with("//")) space.remove_prefix(std::min(space.find('/', 2), space.size()));
  return (std::filesystem::path(space) / name).lexically_normal();
}

std::string IdOf(const Document& dataset) {
  const std::string space = TextAt(dataset, {"namespace"});
  const std::string name = TextAt(dataset, {"name"});
  if (name.empty()) throw Error(Reason::kMalformedInput, "a dataset or job has no name");
  if (const auto path = LocalPath(space, name)) return "file:" + *path;
  return space + (name.starts_with('/') || space.ends_with('/') ? "" : "/") + name;
}

std::string Register(const Document& dataset, Imported& imported) {
  std::string id = IdOf(dataset);
  ImportedDataset& known = imported.datasets[id];
  const std::string name = TextAt(dataset, {"name"});
  const std::string space = TextAt(dataset, {"namespace"});
  AddMissing(known.names, {name, space + ':' + name});
  if (const auto path = LocalPath(space, name)) AddMissing(known.paths, {*path});
  for (const Document& link : At(dataset, {"facets", "symlinks", "identifiers"})) {
    Document bare{{"namespace", TextAt(link, {"namespace"})}, {"name", TextAt(link, {"name"})}};
    AddMissing(known.links, {Register(bare, imported)});
  }
  return id;
}

ColumnReads ReadsOf(const Document& facet) {
  ColumnReads reads;
  const auto add = [&](const Document& fields) {
    for (const Document& field : fields) AddMissing(reads[IdOf(field)], {TextAt(field, {"field"})});
  };
  for (const Document& output : At(facet, {"fields"})) add(At(output, {"inputFields"}));
  add(At(facet, {"dataset"}));  // What filters, joins, sorts or groups.
  return reads;
}

/// In a form that sorts as text.
std::string TimeOf(const Document& event) {
  auto time = ParseTemporal(TextAt(event, {"eventTime"}));
  if (!time || time->kind < Value::Kind::kTimestamp) {
    throw Error(Reason::kMalformedInput, "eventTime is missing, or is not an ISO 8601 timestamp");
  }
  time->kind = Value::Kind::kTimestamp;
  return FormatTemporal(*time);
}

std::map<std::string, std::string> CodeOf(const Document& facets) {
  std::map<std::string, std::string> code;
  for (const auto& [facet, member] :
       {std::pair("sql", "query"), std::pair("sourceCode", "sourceCode"),
        std::pair("sourceCodeLocation", "version")}) {
    const std::string text = TextAt(facets, {facet, member});
    if (!text.empty()) code[facet] = Sha256Of(text);
  }
  return code;
}

}  // namespace

void AddOpenLineageEvent(const Document& event, Imported& imported) {
  if (!At(event, {"job"}).is_object()) {
    if (!At(event, {"dataset"}).is_object()) {
      throw Error(Reason::kMalformedInput,
                  "this is neither an OpenLineage event nor a dbt artifact",
                  "From dbt, import manifest.json and run_results.json.");
    }
    Register(event["dataset"], imported);
    return;
  }
  RunEvent reduced{.run = TextAt(event, {"run", "runId"}),
                   .job = IdOf(event["job"]),
                   .type = TextAt(event, {"eventType"}),
                   .time = TimeOf(event),
                   .code = CodeOf(At(event, {"job", "facets"}))};
  for (const Document& input : At(event, {"inputs"}))
    reduced.inputs.push_back(Register(input, imported));
  for (const Document& output : At(event, {"outputs"})) {
    const std::string& id = reduced.outputs.emplace_back(Register(output, imported));
    const Document& columns = At(output, {"facets", "columnLineage"});
    const Document& misplaced =
        At(output, {"outputFacets", "columnLineage"});  // The client allows it.
    if (!columns.is_null() || !misplaced.is_null())
      reduced.reads[id] = ReadsOf(columns.is_null() ? misplaced : columns);
  }
  if (const Document& errors = At(event, {"run", "facets", "extractionError"}); !errors.is_null()) {
    reduced.extraction_failed = At(errors, {"failedTasks"}) != 0;
  }
  imported.events.push_back(std::move(reduced));
}

}  // namespace pipewhy
