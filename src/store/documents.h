#pragma once

// The store's JSON files. Each names its format and version.

#include <string>
#include <string_view>

#include "store/store.h"

namespace pipewhy {

std::string StoreMarker();
std::string ManifestText(const Snapshot& snapshot);
std::string ScanText(const SnapshotIds& snapshots);
std::string TagText(const TagRecord& tag);

/// These throw STORE_DAMAGED or STORE_TOO_NEW, naming `path`.
void ParseStoreMarker(std::string_view text, const std::string& path);
Snapshot ParseManifest(std::string_view text, const std::string& path);
SnapshotIds ParseScan(std::string_view text, const std::string& path);
TagRecord ParseTag(std::string_view text, const std::string& path);

Error Damaged(const std::string& path, std::string_view how);
Error TooNew(const std::string& path);

}  // namespace pipewhy
