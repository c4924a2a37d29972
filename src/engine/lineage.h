#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/workspace.h"

namespace pipewhy {

/// The lineage of each configured source in terms of other sources, as a snapshot keeps it.
/// Code files are looked for in `folder`, by default that of the configuration.
LineageGraph SourceLineage(const Workspace& workspace,
                           const std::optional<std::string>& folder = {});

/// The configured and imported graph, or with `ref`, the one that snapshots kept.
LineageView ShowLineage(const Workspace& workspace, const std::optional<std::string>& focus,
                        const std::optional<std::string>& ref);

/// Imports all of the files and folders, or if one is unreadable, none. With `replace`, what was
/// imported before is forgotten.
ImportResult ImportLineage(const Workspace& workspace, const std::vector<std::string>& paths,
                           bool replace);

}  // namespace pipewhy
