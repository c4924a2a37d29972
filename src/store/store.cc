#include "store/store.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/interrupt.h"
#include "base/publish.h"
#include "base/sha256.h"
#include "base/text.h"
#include "store/documents.h"
#include "store/segments.h"

namespace pipewhy {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kJson = ".json";

/// Two digits of a digest spread the files over folders.
std::string Fanned(std::string_view folder, std::string_view digest) {
  return fmt::format("{}/{}", folder, digest.substr(0, 2));
}

std::string ReadChecked(const std::string& path, const std::string& sha256) {
  if (!IsSha256(sha256) || !IdentityOf(path)) throw Damaged(path, "is missing");
  std::string bytes = ReadWholeFile(path);
  if (Sha256Of(bytes) != sha256) throw Damaged(path, "does not match its digest");
  return bytes;
}

bool IsTagName(const std::string& name) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  };
  return !name.empty() && name.size() <= 100 && name != "latest" && name[0] != '.' &&
         name[0] != '-' && std::all_of(name.begin(), name.end(), allowed);
}

}  // namespace

void CheckTagName(const std::string& name) {
  if (IsTagName(name)) return;
  throw Error(
      Reason::kInvalidArgument, fmt::format("'{}' cannot be a tag", name),
      "Use up to 100 letters, digits, '_', '-' and '.', start with neither of the last two, "
      "and do not use 'latest'.");
}

Staging::Staging(const std::string& store_root)
    : root_(store_root),
      folder_(fmt::format("{}/staging-{}", store_root, UniqueName())),
      made_root_(!IdentityOf(store_root)) {
  MakeFolders(folder_);
}

Staging::~Staging() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
  if (made_root_) rmdir(root_.c_str());  // Which fails, as it should, if anything is in it.
}

Store::Store(std::string root) : root_(std::move(root)) {
  while (root_.size() > 1 && root_.ends_with('/')) root_.pop_back();
  const std::string marker = root_ + "/store.json";
  if (IdentityOf(marker)) ParseStoreMarker(ReadWholeFile(marker), marker);
}

std::string Store::Path(std::string_view folder, std::string_view name) const {
  return fmt::format("{}/{}/{}{}", root_, folder, name, kJson);
}

std::vector<std::string> Store::List(std::string_view folder) const {
  std::vector<std::string> names;
  const std::string path = fmt::format("{}/{}", root_, folder);
  if (!IdentityOf(path)) return names;
  for (const auto& entry : fs::directory_iterator(path)) {
    if (entry.path().extension() == kJson) names.push_back(entry.path().stem());
  }
  std::sort(names.begin(), names.end());
  return names;
}

bool Store::Put(const std::string& path, std::string_view bytes, bool replace) {
  const std::string folder = fs::path(path).parent_path();
  MakeFolders(folder);
  const PendingFile pending(folder, 0600);
  pending.file().Write(bytes);
  return pending.PublishAs(path, replace ? IfExists::kReplace : IfExists::kKeep);
}

void Store::PublishObjects(const Staging& staging, const Retained& retained) const {
  for (const auto& [objects, extension] : {std::pair(&retained.hashes, kHashesExtension),
                                           std::pair(&retained.values, kValuesExtension)}) {
    for (const StoredObject& object : *objects) {
      const std::string staged = ObjectPath(staging.folder(), object, extension);
      const std::string folder = fmt::format("{}/{}", root_, Fanned("objects", object.sha256));
      const std::string path = ObjectPath(folder, object, extension);
      if (!IdentityOf(staged) && IdentityOf(path)) continue;  // This scan holds it twice.
      MakeFolders(folder);
      // The name fixes the bytes, so replacing can only mend a damaged copy.
      Publish(staged, path, IfExists::kReplace);
    }
  }
}

void Store::Mark(const Staging& staging) const {
  if (!IdentityOf(root_ + "/store.json")) Put(root_ + "/store.json", StoreMarker(), false);
  if (staging.made_root()) Put(root_ + "/.gitignore", "*\n", false);
}

File Store::Lock() const {
  File lock = File::OpenToRead(root_);
  lock.Lock();
  return lock;
}

std::optional<std::string> Store::LoadLineage() const {
  const std::string path = root_ + "/lineage.json";
  return IdentityOf(path) ? std::optional(ReadWholeFile(path)) : std::nullopt;
}

void Store::SaveLineage(const Staging& staging, std::string_view text) const {
  Mark(staging);
  Put(root_ + "/lineage.json", text, true);
}

std::uint64_t Store::Commit(const Staging& staging, std::vector<Snapshot>& snapshots) const {
  CheckInterrupt();  // The last chance. What follows is short, and is finished.
  Mark(staging);
  SnapshotIds ids;
  for (Snapshot& snapshot : snapshots) {
    PublishObjects(staging, snapshot.retained);
    const std::string manifest = ManifestText(snapshot);
    ids[snapshot.source] = snapshot.id = Sha256Of(manifest);
    Put(Path(Fanned("snapshots", snapshot.id), snapshot.id), manifest, false);
  }
  const auto numbers = ScanNumbers();
  std::uint64_t number = numbers.empty() ? 1 : numbers.front() + 1;
  // Another scan may take a number first.
  while (!Put(Path("scans", std::to_string(number)), ScanText(ids), false)) ++number;
  return number;
}

Snapshot Store::Load(const std::string& id) const {
  const std::string path = Path(Fanned("snapshots", id), id);
  Snapshot snapshot = ParseManifest(ReadChecked(path, id), path);
  snapshot.id = id;
  return snapshot;
}

std::string Store::ReadObject(const StoredObject& object, std::string_view extension) const {
  const std::string folder = fmt::format("{}/{}", root_, Fanned("objects", object.sha256));
  return ReadChecked(ObjectPath(folder, object, extension), object.sha256);
}

std::vector<std::string> Store::IdsStartingWith(const std::string& prefix) const {
  if (prefix.size() < 2 || !IsHex(prefix)) return {};
  auto ids = List(Fanned("snapshots", prefix));
  std::erase_if(ids, [&](const std::string& id) { return !id.starts_with(prefix); });
  return ids;
}

std::vector<std::uint64_t> Store::ScanNumbers() const {
  std::vector<std::uint64_t> numbers;
  for (const auto& name : List("scans")) {
    if (const auto number = ParseCount(name)) numbers.push_back(*number);
  }
  std::sort(numbers.rbegin(), numbers.rend());
  return numbers;
}

SnapshotIds Store::LoadScan(std::uint64_t number) const {
  const std::string path = Path("scans", std::to_string(number));
  return ParseScan(ReadWholeFile(path), path);
}

std::vector<std::string> Store::TagNames() const { return List("tags"); }

std::optional<TagRecord> Store::LoadTag(const std::string& name) const {
  const std::string path = Path("tags", name);
  if (!IsTagName(name) || !IdentityOf(path)) return std::nullopt;
  return ParseTag(ReadWholeFile(path), path);
}

void Store::SetTag(const std::string& name, const std::vector<Snapshot>& snapshots) const {
  CheckTagName(name);
  const File lock = Lock();  // Or two scans could each undo the other's sources.
  TagRecord tag = LoadTag(name).value_or(TagRecord{});
  for (const Snapshot& snapshot : snapshots) {
    tag.snapshots[snapshot.source] = snapshot.id;
    if (snapshot.complete()) tag.baselines[snapshot.source] = snapshot.id;
  }
  Put(Path("tags", name), TagText(tag), true);
}

void Store::DeleteTag(const std::string& name) const {
  CheckTagName(name);
  const std::string path = Path("tags", name);
  if (unlink(path.c_str()) != 0) throw SystemError("remove", path);
  File::OpenToRead(root_ + "/tags").Sync();
}

}  // namespace pipewhy
