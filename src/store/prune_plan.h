#pragma once

#include <string>
#include <utility>
#include <vector>

#include "store/inventory.h"

namespace pipewhy {

/// What a prune is to do, in this order.
struct PrunePlan {
  std::vector<std::string> records;                           // Of scans and tags, to remove.
  std::vector<std::pair<std::string, std::string>> rewrites;  // Of others: a path and its new text.
  std::vector<ListedSnapshot> snapshots;                      // Whose manifests go.
  std::vector<std::string> unneeded;                          // Objects and indexes.
  std::vector<std::string> unlisted;       // The IDs that stay and need a notice.
  std::vector<std::string> spent_notices;  // The paths of all other notices.

  bool unlists() const { return !records.empty() || !snapshots.empty(); }
};

/// Changes nothing. Throws if something that refers to other files is unreadable, unless the policy
/// gives it up.
PrunePlan PlanPrune(const Store& store, const Inventory& inventory, const PrunePolicy& policy);

}  // namespace pipewhy
