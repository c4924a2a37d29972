#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "model/snapshot.h"

namespace pipewhy {

/// The version of docs/store.md that this release writes. A later one is refused.
inline constexpr std::uint64_t kStoreVersion = 1;

/// A private folder for objects that no snapshot refers to yet. It goes when this does.
class Staging {
 public:
  explicit Staging(const std::string& store_root);
  ~Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  const std::string& folder() const { return folder_; }
  bool made_root() const { return made_root_; }

 private:
  std::string root_;
  std::string folder_;
  bool made_root_ = false;
};

/// A name for the snapshots of some sources.
struct TagRecord {
  SnapshotIds snapshots;
  /// For each source, the last complete snapshot that had this tag.
  SnapshotIds baselines;

  static void Fields(auto& self, auto&& visit) {
    visit("snapshots", self.snapshots);
    visit("baselines", self.baselines);
  }
};

/// Immutable snapshots on disk. Nothing is created until something is staged.
class Store {
 public:
  explicit Store(std::string root);

  const std::string& root() const { return root_; }

  /// Publishes the snapshots' objects, then their manifests, then a numbered record of the scan, so
  /// that nothing ever refers to what is not yet durable. Sets the IDs and returns the number.
  std::uint64_t Commit(const Staging& staging, std::vector<Snapshot>& snapshots) const;

  /// Every read is checked against its digest, and throws STORE_DAMAGED if it does not match.
  Snapshot Load(const std::string& id) const;
  std::string ReadObject(const StoredObject& object, std::string_view extension) const;
  std::vector<std::string> IdsStartingWith(const std::string& prefix) const;

  /// Newest first.
  std::vector<std::uint64_t> ScanNumbers() const;
  SnapshotIds LoadScan(std::uint64_t number) const;

  std::vector<std::string> TagNames() const;
  std::optional<TagRecord> LoadTag(const std::string& name) const;
  /// Moves the tag to these snapshots. It stays where it was for other sources.
  void SetTag(const std::string& name, const std::vector<Snapshot>& snapshots) const;
  void DeleteTag(const std::string& name) const;

  /// The imported lineage, as its own layer writes it.
  std::optional<std::string> LoadLineage() const;
  void SaveLineage(const Staging& staging, std::string_view text) const;

  /// For reading, changing and replacing a file. The store's folder must exist.
  File Lock() const;

 private:
  std::string Path(std::string_view folder, std::string_view name) const;
  std::vector<std::string> List(std::string_view folder) const;
  static bool Put(const std::string& path, std::string_view bytes, bool replace);
  void Mark(const Staging& staging) const;
  void PublishObjects(const Staging& staging, const Retained& retained) const;

  std::string root_;
};

/// Throws INVALID_ARGUMENT unless `name` can be a tag.
void CheckTagName(const std::string& name);

}  // namespace pipewhy
