#pragma once

#include <string>
#include <vector>

#include "engine/workspace.h"
#include "model/investigation.h"

namespace pipewhy {

struct CheckRequest {
  std::vector<std::string> sources;  // None stands for all.
  std::string against;               // A REF or a folder.
  std::vector<Allowance> allowed;    // Beside those of each source.
  DiffOptions options;
};

/// Compares the current data with a baseline. It saves nothing, so no baseline moves.
CheckResult Check(const Workspace& workspace, const CheckRequest& request);

}  // namespace pipewhy
