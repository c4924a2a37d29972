#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/lineage.h"

namespace pipewhy {

/// What another tool calls a dataset.
struct ImportedDataset {
  std::vector<std::string> names;
  std::vector<std::string> paths;  // Of local files.
  std::vector<std::string> links;  // The IDs of datasets that are this one too.

  static void Fields(auto& self, auto&& visit) {
    visit("names", self.names);
    visit("paths", self.paths);
    visit("links", self.links);
  }
};

/// The columns of each input that are read.
using ColumnReads = std::map<std::string, std::vector<std::string>>;

/// What matters here of an OpenLineage run or job event.
struct RunEvent {
  std::string run;  // Empty for a job event, which declares and does not observe.
  std::string job;
  std::string type;
  std::string time;  // In UTC.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::map<std::string, ColumnReads> reads;  // By output.
  std::map<std::string, std::string> code;   // Digests, by facet.
  std::optional<bool> extraction_failed;

  bool operator==(const RunEvent&) const = default;
  static void Fields(auto& self, auto&& visit) {
    visit("run", self.run);
    visit("job", self.job);
    visit("type", self.type);
    visit("time", self.time);
    visit("inputs", self.inputs);
    visit("outputs", self.outputs);
    visit("reads", self.reads);
    visit("code", self.code);
    visit("extraction_failed", self.extraction_failed);
  }
};

/// Whether an ID is that of a dbt model, seed, snapshot or source.
bool IsDbtDataset(const std::string& id);

struct DbtProject {
  std::string invocation;
  LineageGraph nodes;

  static void Fields(auto& self, auto&& visit) {
    visit("invocation", self.invocation);
    visit("nodes", self.nodes);
  }
};

/// How a node fared in the last run that built it.
struct DbtResult {
  std::string invocation;
  std::string status;
  std::optional<std::string> compiled;            // A digest.
  std::map<std::string, std::string> built_with;  // The code of its last success.

  static void Fields(auto& self, auto&& visit) {
    visit("invocation", self.invocation);
    visit("status", self.status);
    visit("compiled", self.compiled);
    visit("built_with", self.built_with);
  }
};

/// All that has been imported, by the producers' own IDs. It is matched to sources only when it is
/// used, so that a new alias needs no new import.
struct Imported {
  std::map<std::string, ImportedDataset> datasets;
  std::vector<RunEvent> events;
  std::map<std::string, DbtProject> dbt_projects;
  std::map<std::string, DbtResult> dbt_results;

  /// Adds the events or the dbt artifact in `text`, which came from `path`, and counts them.
  /// Throws MALFORMED_INPUT if it is neither.
  void Add(std::string_view text, const std::string& path, ImportResult& result);
  /// The step behind each dataset that has one. A dataset can have several.
  std::vector<std::pair<std::string, Lineage>> Steps() const;

  /// For the store. Leaves out the runs that later ones have superseded.
  std::string Serialize() const;
  static Imported Deserialize(std::string_view text, const std::string& path);

  static void Fields(auto& self, auto&& visit) {
    visit("datasets", self.datasets);
    visit("events", self.events);
    visit("dbt_projects", self.dbt_projects);
    visit("dbt_results", self.dbt_results);
  }
};

}  // namespace pipewhy
