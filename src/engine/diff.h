#pragma once

#include <string>
#include <vector>

#include "diff/compare.h"
#include "engine/workspace.h"

namespace pipewhy {

struct DiffRequest {
  /// Each is a configured source, a file, folder or glob, "-", or a snapshot, tried in that order.
  Sides<std::string> operands;
  /// A side that is given here is used as it is, and its entry in `operands` is not looked at.
  Sides<std::optional<Operand>> opened;
  Sides<std::vector<ReadOption>> read_options;
  /// Its criteria override those of a configured source. Threads and memory are the workspace's.
  DiffOptions options;
  /// Files that the caller will write, and that must not be among those compared.
  std::vector<std::string> outputs;
  bool rows_optional = false;  // Whether keep_rows may go unmet, where a side retains no values.
};

Comparison Diff(const Workspace& workspace, const DiffRequest& request);

bool IsSnapshot(const Workspace& workspace, const std::string& operand);

}  // namespace pipewhy
