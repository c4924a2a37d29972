#pragma once

// For tests: a file system in memory that knows what has been synced.

#include <functional>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "store/file_system.h"
#include "store/layout.h"
#include "store/staging.h"

namespace pipewhy {

/// Paths are relative, and one thread uses it.
class SimulatedDisk final : public FileSystem {
 public:
  using Files = std::map<std::string, std::string>;

  /// Called before each call takes effect, and for each path of a sync. It may throw.
  std::function<void()> before_call = [] {};
  /// A sync is skipped if this says so. It is asked only about those that have something to do.
  std::function<bool(const std::string& path)> skip_sync = [](const std::string&) { return false; };
  /// How many more bytes can be written. A folder takes one.
  std::uint64_t room = UINT64_MAX;

  std::optional<std::string> Read(const std::string& path) override {
    before_call();
    const NodePtr node = Find(path);
    return node ? std::optional(node->bytes) : std::nullopt;
  }

  std::optional<std::uint64_t> Size(const std::string& path) override {
    before_call();
    const NodePtr node = Find(path);
    return node ? std::optional(node->bytes.size()) : std::nullopt;
  }

  std::vector<std::string> List(const std::string& folder) override {
    before_call();
    std::vector<std::string> names;
    if (const NodePtr node = Find(folder)) {
      for (const auto& [name, child] : node->entries) names.push_back(name);
    }
    return names;
  }

  void Write(const std::string& path, std::string_view bytes) override {
    before_call();
    if (Find(path)) throw Error(Reason::kIoError, path + " exists");
    Entry(path) = std::make_shared<Node>(Node{.bytes = std::string(bytes.substr(0, room))});
    Take(bytes.size());
  }

  bool MakeFolder(const std::string& path) override {
    before_call();
    if (!Find(ParentOf(path))) return false;
    if (Find(path)) return true;
    Take(1);
    Entry(path) = std::make_shared<Node>(Node{.is_folder = true});
    return true;
  }

  bool Rename(const std::string& from, const std::string& to, IfExists if_exists) override {
    before_call();
    if (if_exists == IfExists::kKeep && Find(to)) return false;
    Entry(to) = Require(from);
    Require(ParentOf(from))->entries.erase(NameOf(from));
    return true;
  }

  void Remove(const std::string& path) override {
    before_call();
    const NodePtr node = Find(path);
    if (node && node->entries.empty()) Require(ParentOf(path))->entries.erase(NameOf(path));
  }

  void Sync(const std::vector<std::string>& paths) override {
    for (const auto& path : paths) {
      before_call();
      Node& node = *Require(path);
      if ((node.is_folder ? !Unsynced(node).empty() : !node.synced) && skip_sync(path)) continue;
      node.synced = true;
      node.synced_entries = node.entries;
    }
  }

  FolderLock Lock(const std::string& folder, LockMode mode) override {
    before_call();
    const NodePtr node = Find(folder);
    if (!node || (mode == LockMode::kExclusiveIfFree && !node->lock.expired())) return nullptr;
    auto lock = std::make_shared<int>();
    node->lock = lock;
    return lock;
  }

  /// What a power cut now could leave. Of the changes to folders that are not synced, none or all
  /// survive, or just one, or all but one. A file that is not synced is cut short.
  std::vector<SimulatedDisk> PowerCuts() const {
    std::set<std::string> changes{""};
    CollectUnsynced(*root_, "", changes);
    std::vector<SimulatedDisk> disks;
    for (const auto& singled_out : changes) {
      for (const bool survives : {true, false}) {
        disks.emplace_back().root_ = Surviving(
            *root_, "", [&](const std::string& path) { return (path == singled_out) == survives; });
      }
    }
    return disks;
  }

  /// Every file outside the staging folders, by path.
  Files files() const {
    Files files;
    CollectFiles(*root_, "", files);
    return files;
  }

 private:
  struct Node;
  using NodePtr = std::shared_ptr<Node>;
  using Entries = std::map<std::string, NodePtr>;

  struct Node {
    bool is_folder = false;
    bool synced = false;
    std::string bytes;
    Entries entries;
    Entries synced_entries;
    std::weak_ptr<int> lock;
  };

  static std::string NameOf(const std::string& path) { return path.substr(path.rfind('/') + 1); }

  static NodePtr In(const Entries& entries, const std::string& name) {
    return entries.contains(name) ? entries.at(name) : nullptr;
  }

  static std::set<std::string> Names(const Node& folder) {
    std::set<std::string> names;
    for (const Entries* entries : {&folder.entries, &folder.synced_entries}) {
      for (const auto& [name, child] : *entries) names.insert(name);
    }
    return names;
  }

  /// Staging folders aside, on which nothing may depend.
  static std::set<std::string> Unsynced(const Node& folder) {
    auto names = Names(folder);
    std::erase_if(names, [&](const std::string& name) {
      return IsStagingName(name) || In(folder.entries, name) == In(folder.synced_entries, name);
    });
    return names;
  }

  static void CollectUnsynced(const Node& folder, const std::string& prefix,
                              std::set<std::string>& paths) {
    for (const auto& name : Unsynced(folder)) paths.insert(prefix + name);
    for (const auto& [name, child] : folder.entries) {
      if (!IsStagingName(name)) CollectUnsynced(*child, prefix + name + '/', paths);
    }
  }

  static NodePtr Surviving(const Node& node, const std::string& prefix,
                           const std::function<bool(const std::string&)>& survives) {
    Node copy{node.is_folder, true,
              node.bytes.substr(0, node.bytes.size() / (node.synced ? 1 : 2))};
    for (const auto& name : Names(node)) {
      if (const auto child = In(survives(prefix + name) ? node.entries : node.synced_entries, name))
        copy.entries[name] = Surviving(*child, prefix + name + '/', survives);
    }
    copy.synced_entries = copy.entries;
    return std::make_shared<Node>(std::move(copy));
  }

  static void CollectFiles(const Node& folder, const std::string& prefix, Files& files) {
    for (const auto& [name, child] : folder.entries) {
      if (!child->is_folder) files[prefix + name] = child->bytes;
      if (!IsStagingName(name)) CollectFiles(*child, prefix + name + '/', files);
    }
  }

  NodePtr Find(const std::string& path) const {
    NodePtr node = root_;
    for (const auto& name : Split(path, '/')) {
      if (node && name != ".") node = In(node->entries, name);
    }
    return node;
  }

  NodePtr Require(const std::string& path) const {
    NodePtr node = Find(path);
    if (!node) throw Error(Reason::kIoError, path + " does not exist");
    return node;
  }

  NodePtr& Entry(const std::string& path) { return Require(ParentOf(path))->entries[NameOf(path)]; }

  void Take(std::uint64_t bytes) {
    const bool fits = bytes <= room;
    room -= std::min(bytes, room);
    if (!fits) throw Error(Reason::kOutOfSpace, "the disk is full");
  }

  NodePtr root_ = std::make_shared<Node>(Node{.is_folder = true});
};

}  // namespace pipewhy
