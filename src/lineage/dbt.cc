#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/lists.h"
#include "base/sha256.h"
#include "base/text.h"
#include "lineage/importers.h"

namespace pipewhy {
namespace {

namespace fs = std::filesystem;

std::string CompiledName(const std::string& id) { return "compiled code of " + id; }

bool Failed(const DbtResult& result) {
  return Contains({"error", "skipped", "fail", "partial success"}, result.status);
}

std::string Unquoted(std::string text) {
  std::erase_if(text,
                [](char c) { return c == '"' || c == '`' || c == '[' || c == ']' || c == '\''; });
  return text;
}

ImportedDataset Describe(const Document& node, const fs::path& project) {
  ImportedDataset dataset;
  const std::string name = TextAt(node, {"name"});
  const std::string relation = TextAt(node, {"relation_name"});
  const std::string source = TextAt(node, {"source_name"});
  AddMissing(dataset.names, {name, TextAt(node, {"alias"}), TextAt(node, {"identifier"}), relation,
                             Unquoted(relation),
                             (source.empty() ? TextAt(node, {"schema"}) : source) + '.' + name});
  std::erase(dataset.names, "");

  // dbt-duckdb's external tables. Such a source's relation is its path, in single quotes.
  const bool seed = TextAt(node, {"resource_type"}) == "seed";
  const bool external = TextAt(node, {"config", "materialized"}) == "external";
  for (const auto& path : {seed ? TextAt(node, {"original_file_path"}) : "",
                           external ? TextAt(node, {"config", "location"}) : "",
                           relation.starts_with('\'') ? Unquoted(relation) : "",
                           TextAt(node, {"external", "location"})}) {
    if (!path.empty()) dataset.paths.push_back((project / path).lexically_normal());
  }
  return dataset;
}

Lineage StepOf(const std::string& id, const Document& node, const Document& manifest) {
  Lineage step = Lineage::Complete();
  const Evidence evidence{
      EvidenceKind::kDbt,
      fmt::format("{} in the manifest of {}", id, TextAt(manifest, {"metadata", "generated_at"}))};
  const Document& listed = At(node, {"depends_on", "nodes"});
  for (const Document& parent :
       listed.is_null() ? At(manifest, {"parent_map", id.c_str()}) : listed) {
    if (parent.is_string() && IsDbtDataset(parent)) step.Add({parent, {}, {evidence}});
  }
  if (id.starts_with("seed.")) return step;  // Its checksum is that of its data, not of code.
  if (step.inputs.empty()) step.Limit(Coverage::kUnknown, "NO_INPUTS_REPORTED");
  if (id.starts_with("snapshot.") || TextAt(node, {"config", "materialized"}) == "incremental") {
    step.Add({id, {}, {evidence}});
  }
  // The checksum is of the text before rendering, so it misses macros and variables.
  if (auto checksum = TextAt(node, {"checksum", "checksum"}); !checksum.empty())
    step.code_texts["text of " + id] = checksum;
  if (auto compiled = TextAt(node, {"compiled_code"}); !compiled.empty())
    step.code_texts[CompiledName(id)] = Sha256Of(compiled);
  return step;
}

void AddManifest(const Document& manifest, const std::string& path, Imported& imported,
                 ImportResult& result) {
  const fs::path folder =
      fs::absolute(path).lexically_normal().parent_path().parent_path();  // Above target/.
  DbtProject& project = imported.dbt_projects[TextAt(manifest, {"metadata", "project_name"})];
  for (const auto& [id, step] : project.nodes) imported.datasets.erase(id);
  project = {.invocation = TextAt(manifest, {"metadata", "invocation_id"})};
  for (const char* map : {"nodes", "sources"}) {
    for (const auto& entry : At(manifest, {map}).items()) {
      const std::string& id = entry.key();
      if (!IsDbtDataset(id)) continue;
      imported.datasets[id] = Describe(entry.value(), folder);
      project.nodes[id] =
          id.starts_with("source.") ? Lineage() : StepOf(id, entry.value(), manifest);
      ++result.dbt_nodes;
    }
  }
}

void AddRunResults(const Document& results, const std::string& path, Imported& imported,
                   ImportResult& result) {
  const std::string command = TextAt(results, {"args", "which"});
  if (!Contains({"", "build", "run", "seed", "snapshot", "retry"}, command)) {
    result.notes.push_back(fmt::format(
        "{} is from `dbt {}`, which builds nothing, so it was left out.", path, command));
    return;
  }
  for (const Document& entry : At(results, {"results"})) {
    const std::string id = TextAt(entry, {"unique_id"});
    const std::string compiled = TextAt(entry, {"compiled_code"});
    if (!IsDbtDataset(id)) continue;
    imported.dbt_results[id] = {TextAt(results, {"metadata", "invocation_id"}),
                                TextAt(entry, {"status"}),
                                compiled.empty() ? std::nullopt : std::optional(Sha256Of(compiled)),
                                imported.dbt_results[id].built_with};
  }
}

/// A manifest has the code of every model, also of those that its run did not select.
void RecordBuilds(Imported& imported) {
  for (const auto& [name, project] : imported.dbt_projects) {
    for (const auto& [id, step] : project.nodes) {
      const auto found = imported.dbt_results.find(id);
      if (found == imported.dbt_results.end()) continue;
      DbtResult& result = found->second;
      if (result.invocation != project.invocation || Failed(result) || id.starts_with("seed."))
        continue;
      result.built_with = step.code_texts;
      if (result.compiled) result.built_with[CompiledName(id)] = *result.compiled;
    }
  }
}

}  // namespace

bool IsDbtDataset(const std::string& id) {
  return Contains({"model", "seed", "snapshot", "source"}, id.substr(0, id.find('.')));
}

bool AddDbtArtifact(const Document& artifact, const std::string& path, Imported& imported,
                    ImportResult& result) {
  const std::string schema = TextAt(artifact, {"metadata", "dbt_schema_version"});
  if (schema.find("/manifest/") != std::string::npos) {
    AddManifest(artifact, path, imported, result);
  } else if (schema.find("/run-results/") != std::string::npos) {
    AddRunResults(artifact, path, imported, result);
  } else if (!schema.empty()) {
    result.notes.push_back(path + " is a dbt artifact that holds no lineage, so it was left out.");
  }
  if (!schema.empty()) RecordBuilds(imported);
  return !schema.empty();
}

std::vector<std::pair<std::string, Lineage>> DbtSteps(const Imported& imported) {
  std::vector<std::pair<std::string, Lineage>> steps;
  for (const auto& [name, project] : imported.dbt_projects) {
    const auto of_this_run = [&invocation = project.invocation](auto& entry) {
      return entry.second.invocation == invocation;
    };
    const bool builds_known = std::ranges::any_of(imported.dbt_results, of_this_run);
    for (const auto& [id, described] : project.nodes) {
      if (id.starts_with("source.")) continue;
      Lineage& step = steps.emplace_back(id, described).second;
      const auto found = imported.dbt_results.find(id);
      if (found == imported.dbt_results.end()) continue;
      const DbtResult& result = found->second;
      // The data was then built by earlier code, which may have read other inputs.
      if (Failed(result)) step.Limit(Coverage::kPartial, "RUN_FAILED");
      if (builds_known && !result.built_with.empty()) step.code_texts = result.built_with;
    }
  }
  return steps;
}

}  // namespace pipewhy
