#pragma once

// An index names the sources of a hundred scans, so that a search need not open their records. It
// may name more sources than they hold, and one that is missing or damaged only costs time.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "store/store.h"

namespace pipewhy {

/// Visits scans from the newest on, until `visit` returns false. It may pass over those that hold
/// no source that is `wanted` by then.
void WalkScans(const Store& store, const std::function<bool(const std::string&)>& wanted,
               const std::function<bool(std::uint64_t)>& visit);

/// Writes the indexes that `scans` lack, as far as it can, once scan `newest` is durable.
void IndexScans(const Store& store, const Staging& staging, const std::vector<std::uint64_t>& scans,
                std::uint64_t newest);

/// Before a number is claimed. It can have an index only if the newest scans were lost.
void DropIndexOf(const Store& store, std::uint64_t scan);

}  // namespace pipewhy
