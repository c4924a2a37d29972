#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lineage/topology.h"
#include "model/investigation.h"

namespace pipewhy {

/// Whether these columns of a changed dataset are proven the same, taken together.
using ColumnsUnchanged =
    std::function<bool(const std::string& dataset, const std::vector<std::string>& columns)>;

/// Follows changes to where they entered. `result` comes with its target, and with the lineage and
/// the comparison of every dataset, inputs included. Only those count: never the time of a capture.
void Investigate(Investigation& result, const ColumnsUnchanged& columns_unchanged);

/// Records how a step's edges and code differ from those of its earlier snapshot.
void CompareSteps(const Lineage& earlier, bool edges_known, DatasetState& state);

/// The steps of Investigate.
struct Inquiry {
  Investigation& result;
  const Topology& topology;
  std::vector<DatasetState*> states;  // By node.
  std::vector<bool> in_scope;         // The target and its upstream, or everything.
};
void AssignStatuses(const Inquiry& inquiry, const ColumnsUnchanged& columns_unchanged);
void GroupIncidents(const Inquiry& inquiry);
void ListDoubts(const Inquiry& inquiry);

}  // namespace pipewhy
