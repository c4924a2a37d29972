#include "engine/history.h"

#include <map>

#include "base/interrupt.h"
#include "diff/compare.h"
#include "store/refs.h"

namespace pipewhy {
namespace {

std::map<std::string, std::vector<std::string>> TagsById(const Workspace& workspace) {
  std::map<std::string, std::vector<std::string>> tags;
  for (const TagListing& tag : ListTags(workspace)) {
    for (const auto& [source, id] : tag.snapshots) tags[id].push_back(tag.name);
  }
  return tags;
}

/// From the manifests alone.
std::optional<bool> Changed(const Snapshot& older, const Snapshot& newer) {
  const Verdict verdict = Compare({{.snapshot = std::make_shared<Snapshot>(older)},
                                   {.snapshot = std::make_shared<Snapshot>(newer)}},
                                  {.criteria = {.lenient = true}})
                              .result.verdict;
  return verdict == Verdict::kUnknown ? std::nullopt
                                      : std::optional(verdict == Verdict::kDifferent);
}

}  // namespace

History Log(const Workspace& workspace, const std::optional<std::string>& source,
            std::uint64_t limit) {
  // How far beyond the last entry to look for the snapshot before each.
  constexpr int kScansBeyond = 100;
  const Store& store = workspace.store;
  const auto only = source ? std::optional(ResolveSource(store, *source)) : std::nullopt;
  auto tags = TagsById(workspace);
  History history;
  std::map<std::string, std::size_t>
      awaiting;  // By source, the entry that needs the one before it.
  int beyond = 0;
  for (const std::uint64_t scan : store.ScanNumbers()) {
    CheckInterrupt();
    if (history.more && (awaiting.empty() || ++beyond > kScansBeyond)) break;
    for (const auto& [name, id] : store.LoadScan(scan)) {
      if (only && name != *only) continue;
      history.more = history.entries.size() == limit;
      const auto later = awaiting.find(name);
      if (history.more && later == awaiting.end()) continue;
      Snapshot snapshot = store.Load(id);
      if (snapshot.complete() && later != awaiting.end()) {
        HistoryEntry& entry = history.entries[later->second];
        entry.changed = Changed(snapshot, entry.snapshot);
        awaiting.erase(later);
      }
      if (history.more) continue;
      if (snapshot.complete()) awaiting[name] = history.entries.size();
      history.entries.push_back({std::move(snapshot), scan, tags[id]});
    }
  }
  return history;
}

HistoryEntry Show(const Workspace& workspace, const std::string& snapshot) {
  HistoryEntry entry{ResolveSnapshot(workspace.store, snapshot)};
  entry.tags = TagsById(workspace)[entry.snapshot.id];
  return entry;
}

std::vector<TagListing> ListTags(const Workspace& workspace) {
  std::vector<TagListing> tags;
  for (const auto& name : workspace.store.TagNames()) {
    if (auto tag = workspace.store.LoadTag(name)) tags.push_back({name, std::move(tag->snapshots)});
  }
  return tags;
}

TagListing SetTag(const Workspace& workspace, const std::string& name, const std::string& target) {
  CheckTagName(name);
  const Store& store = workspace.store;
  std::vector<Snapshot> snapshots;
  if (StepsBack(target) || store.LoadTag(target)) {
    for (const auto& [source, id] : ResolveRef(store, target)) snapshots.push_back(store.Load(id));
  } else {
    snapshots.push_back(ResolveSnapshot(store, target));
  }
  store.SetTag(name, snapshots);
  return {name, ResolveRef(store, name)};
}

TagListing DeleteTag(const Workspace& workspace, const std::string& name) {
  CheckTagName(name);
  TagListing tag{name, ResolveRef(workspace.store, name)};
  workspace.store.DeleteTag(name);
  return tag;
}

}  // namespace pipewhy
