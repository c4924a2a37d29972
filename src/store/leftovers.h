#pragma once

#include <set>
#include <string>
#include <vector>

#include "store/inventory.h"

namespace pipewhy {

enum class Sweep : std::uint8_t { kCount, kRemove };

/// The files in the staging folders of processes that are gone.
Amount SweepStaging(const Store& store, Sweep sweep);

/// The paths of the objects that are stored but not `needed`.
std::vector<std::string> UnneededObjects(const Store& store, const Inventory& inventory,
                                         const std::set<std::string>& needed);

/// Of those of the files that exist.
Amount AmountOf(const Store& store, const std::vector<std::string>& paths);

}  // namespace pipewhy
