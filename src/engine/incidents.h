#pragma once

#include <optional>
#include <string>

#include "engine/workspace.h"
#include "model/investigation.h"

namespace pipewhy {

struct InvestigationRequest {
  Sides<std::string> refs;  // Each a REF or a folder.
  std::optional<std::string> target;
  DiffOptions options;  // Its criteria override each source's.
};

Investigation Investigate(const Workspace& workspace, const InvestigationRequest& request);

}  // namespace pipewhy
