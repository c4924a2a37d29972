#include "store/refs.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/interrupt.h"
#include "base/text.h"

namespace pipewhy {
namespace {

constexpr std::size_t kShortestPrefix = 4;

Error NotFound(const Store& store, std::string_view what, std::string remedy) {
  if (store.ScanNumbers().empty()) {
    remedy = "The store is empty. Run `pipewhy scan` first, or name another with --store.";
  }
  return {Reason::kInvalidArgument, fmt::format("there is no {} in {}", what, store.root()),
          std::move(remedy)};
}

Snapshot OfSource(const Store& store, const std::string& typed, const std::string& ref) {
  const std::string source = ResolveSource(store, typed);
  const auto back = StepsBack(ref);
  if (!back) {
    const SnapshotIds tagged = ResolveRef(store, ref);
    if (tagged.contains(source)) return store.Load(tagged.at(source));
    throw NotFound(store, fmt::format("snapshot of '{}' tagged '{}'", source, ref), "");
  }
  std::uint64_t seen = 0;
  std::string found;
  WalkHistory(store, source, [&](std::uint64_t /*scan*/, const std::string& id) {
    if (seen++ == *back) found = id;
    return found.empty();
  });
  if (!found.empty()) return store.Load(found);
  throw NotFound(store, fmt::format("{}@{}", source, ref),
                 fmt::format("That source has {}.", Counted(seen, "snapshot")));
}

}  // namespace

std::optional<std::uint64_t> StepsBack(std::string_view ref) {
  constexpr std::string_view kPrefix = "latest~";
  if (ref == "latest") return 0;
  return ref.starts_with(kPrefix) ? ParseCount(ref.substr(kPrefix.size())) : std::nullopt;
}

SnapshotIds ResolveRef(const Store& store, const std::string& ref) {
  if (const auto back = StepsBack(ref)) {
    const auto scans = store.ScanNumbers();
    if (*back < scans.size()) return store.LoadScan(scans[*back]);
    throw NotFound(store, ref, fmt::format("It holds {}.", Counted(scans.size(), "scan")));
  }
  if (auto tag = store.LoadTag(ref)) return std::move(tag->snapshots);
  auto known = store.TagNames();
  known.insert(known.end(), {"latest", "latest~1"});
  throw NotFound(store, fmt::format("tag '{}'", ref), Suggest(ref, known));
}

std::string ResolveSource(const Store& store, const std::string& typed) {
  const std::string normal = std::filesystem::path(typed).lexically_normal();
  SnapshotIds newest;
  for (const std::uint64_t scan : store.ScanNumbers()) {
    SnapshotIds ids = store.LoadScan(scan);
    if (ids.contains(typed)) return typed;
    newest.merge(ids);
  }
  std::vector<std::string> known;
  std::vector<std::string> matches;
  for (const auto& [source, id] : newest) {
    known.push_back(source);
    const std::filesystem::path path = source;
    if (source == normal || path.filename() == typed || path.stem() == typed ||
        store.Load(id).source_id == typed) {
      matches.push_back(source);
    }
  }
  if (matches.size() == 1) return matches[0];
  throw NotFound(store, fmt::format("source '{}'", typed),
                 matches.empty() ? Suggest(typed, known)
                                 : fmt::format("It could mean {}.", Join(matches, " or ")));
}

void WalkHistory(const Store& store, const std::string& source,
                 const std::function<bool(std::uint64_t, const std::string&)>& visit) {
  for (const std::uint64_t scan : store.ScanNumbers()) {
    CheckInterrupt();
    const SnapshotIds ids = store.LoadScan(scan);
    const auto found = ids.find(source);
    if (found != ids.end() && !visit(scan, found->second)) return;
  }
}

bool NamesSnapshot(const Store& store, const std::string& name) {
  if (const std::size_t at = name.rfind('@'); at != std::string::npos) {
    const std::string ref = name.substr(at + 1);  // But "a@b.csv" is likelier a missing file.
    return ref.find_first_of("./") == std::string::npos || store.LoadTag(ref);
  }
  return StepsBack(name) || store.LoadTag(name) || (name.size() >= kShortestPrefix && IsHex(name));
}

Snapshot ResolveSnapshot(const Store& store, const std::string& name) {
  if (const std::size_t at = name.rfind('@'); at != std::string::npos) {
    return OfSource(store, name.substr(0, at), name.substr(at + 1));
  }
  if (StepsBack(name) || store.LoadTag(name)) {
    const SnapshotIds ids = ResolveRef(store, name);
    if (ids.size() == 1) return store.Load(ids.begin()->second);
    throw Error(
        Reason::kInvalidArgument,
        fmt::format("'{}' stands for {}", name, Counted(ids.size(), "snapshot")),
        fmt::format("Name one, as in {}@{}.", ids.empty() ? "SOURCE" : ids.begin()->first, name));
  }
  if (name.size() < kShortestPrefix || !IsHex(name)) return OfSource(store, name, "latest");
  const auto ids = store.IdsStartingWith(name);
  if (ids.size() == 1) return store.Load(ids[0]);
  if (ids.empty())
    throw NotFound(store, fmt::format("snapshot '{}'", name), "`pipewhy log` lists them.");
  throw Error(Reason::kInvalidArgument,
              fmt::format("{} start with '{}'", Counted(ids.size(), "snapshot ID"), name),
              "Give more digits.");
}

}  // namespace pipewhy
