#pragma once

#include <string>

#include "diff/operand.h"
#include "engine/workspace.h"

namespace pipewhy {

/// A snapshot as one side of a comparison, with all that it retains.
Operand SnapshotOperand(Snapshot snapshot, const std::string& name, const Workspace& workspace);

}  // namespace pipewhy
