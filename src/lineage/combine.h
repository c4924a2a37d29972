#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lineage/imported.h"

namespace pipewhy {

/// A configured source, as far as lineage goes.
struct DeclaredDataset {
  std::string name;
  std::string path;  // Absolute.
  std::string written_path;
  std::vector<std::string> aliases;
  Lineage lineage;
  ColumnReads reads;  // Also for inputs that only an import names.
};

/// The node that each imported dataset is: a source, or else the ID of the first of those that are
/// linked with it. An alias counts before a path, and a path before an equal name or the end of a
/// path, which count only if they fit one dataset.
std::map<std::string, std::string> MatchImported(const std::vector<DeclaredDataset>& sources,
                                                 const Imported& imported);

/// The declared and the imported edges together.
LineageGraph Combine(const std::vector<DeclaredDataset>& sources, const Imported& imported);

/// A source's lineage in terms of other sources. A dataset in between that is not captured is
/// passed through, and its step counts as part of this one.
Lineage Contract(const LineageGraph& graph, const std::string& name,
                 const std::set<std::string>& sources);

}  // namespace pipewhy
