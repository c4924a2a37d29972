#pragma once

#include <string>

#include "diff/operand.h"
#include "engine/workspace.h"

namespace pipewhy {

/// A snapshot as one side of a comparison, with all that it retains. Hold a pin while it is used.
Operand SnapshotOperand(Snapshot snapshot, const std::string& name, const Workspace& workspace);

/// The same for a file that `export` wrote. Throws if it cannot be read.
Operand ExportedOperand(const std::string& path);

}  // namespace pipewhy
