#include "store/documents.h"

#include <fmt/core.h>

#include "base/json_codec.h"
#include "base/sha256.h"

namespace pipewhy {
namespace {

struct Marker {
  static void Fields(auto& /*self*/, auto&& /*visit*/) {}
};

struct ScanRecord {
  SnapshotIds snapshots;

  static void Fields(auto& self, auto&& visit) { visit("snapshots", self.snapshots); }
};

template <typename T>
std::string Write(const char* format, const T& value) {
  Json json{{"format", format}, {"version", kStoreVersion}};
  json.update(Encode(value));
  return Dump(json) + '\n';
}

template <typename T>
T Read(const char* format, std::string_view text, const std::string& path) {
  try {
    constexpr std::size_t kLarge = 16 << 10;
    const Json json = text.size() < kLarge ? Json::parse(text) : ParseUnordered(text);
    if (json.at("format") != format) throw Damaged(path, "is of another kind");
    if (json.at("version").get<std::uint64_t>() > kStoreVersion) throw TooNew(path);
    return Decode<T>(json);
  } catch (const Json::exception&) {
    throw Damaged(path, "cannot be parsed");
  } catch (const Error& error) {
    throw error.reason() == Reason::kMalformedInput ? Damaged(path, "cannot be parsed") : error;
  }
}

/// They become file names.
void CheckIds(const SnapshotIds& ids, const std::string& path) {
  for (const auto& [source, id] : ids) {
    if (!IsSha256(id)) throw Damaged(path, "holds a bad snapshot ID");
  }
}

}  // namespace

Error Damaged(const std::string& path, std::string_view how) {
  return {Reason::kStoreDamaged, fmt::format("the store is damaged: {} {}", path, how),
          "Restore that file from a backup, or scan the source again."};
}

Error TooNew(const std::string& path) {
  return {Reason::kStoreTooNew, fmt::format("{} was written by a newer release of PipeWhy", path),
          "Upgrade PipeWhy to read it."};
}

std::string StoreMarker() { return Write("pipewhy.store", Marker{}); }
std::string ManifestText(const Snapshot& snapshot) { return Write("pipewhy.snapshot", snapshot); }
std::string ScanText(const SnapshotIds& snapshots) {
  return Write("pipewhy.scan-record", ScanRecord{snapshots});
}
std::string TagText(const TagRecord& tag) { return Write("pipewhy.tag-record", tag); }

void ParseStoreMarker(std::string_view text, const std::string& path) {
  Read<Marker>("pipewhy.store", text, path);
}

Snapshot ParseManifest(std::string_view text, const std::string& path) {
  auto snapshot = Read<Snapshot>("pipewhy.snapshot", text, path);
  if (snapshot.fingerprint_version > kFingerprintVersion) throw TooNew(path);
  return snapshot;
}

SnapshotIds ParseScan(std::string_view text, const std::string& path) {
  auto record = Read<ScanRecord>("pipewhy.scan-record", text, path);
  CheckIds(record.snapshots, path);
  return std::move(record.snapshots);
}

TagRecord ParseTag(std::string_view text, const std::string& path) {
  auto tag = Read<TagRecord>("pipewhy.tag-record", text, path);
  CheckIds(tag.snapshots, path);
  CheckIds(tag.baselines, path);
  return tag;
}

}  // namespace pipewhy
