#pragma once

#include <cstdint>
#include <vector>

#include "diff/alignment.h"
#include "model/batch.h"

namespace pipewhy {

/// The rows of two paired batches in which a column differs by more than its tolerance.
std::vector<std::uint32_t> ChangedRows(const Sides<Batch>& batches, const ColumnPair& pair);

}  // namespace pipewhy
