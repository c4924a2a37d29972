#include "source/hub/selection.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <optional>
#include <set>
#include <span>

#include "base/error.h"
#include "base/text.h"
#include "source/formats.h"

namespace pipewhy {
namespace {

using Segments = std::span<const std::string>;

/// As a glob matches local files: a folder counts whole, and a hidden name only if spelt out.
bool Matches(Segments pattern, Segments path) {
  if (pattern.empty()) return std::ranges::none_of(path, IsHidden);
  if (pattern[0] == "**") {
    return Matches(pattern.subspan(1), path) ||
           (!path.empty() && !IsHidden(path[0]) && Matches(pattern, path.subspan(1)));
  }
  if (path.empty() || (IsHidden(path[0]) && pattern[0][0] != path[0][0])) return false;
  return (pattern[0] == path[0] || fnmatch(pattern[0].c_str(), path[0].c_str(), 0) == 0) &&
         Matches(pattern.subspan(1), path.subspan(1));
}

/// What the `datasets` library leaves beside data.
bool DescribesDataset(const std::string& name) {
  return Contains({"dataset_infos.json", "dataset_info.json", "dataset_dict.json", "state.json"},
                  name);
}

bool IsDocumentation(const std::string& name) {
  return name.ends_with(".md") || name.starts_with("LICENSE") || DescribesDataset(name);
}

bool IsParquet(const HubFile& file) {
  return Contains(FormatOfKind("parquet").extensions, ExtensionOf(file.path));
}

bool IsSplitName(const std::string& word) {
  return Contains({"train", "training", "validation", "valid", "val", "dev", "test", "testing",
                   "eval", "evaluation"},
                  word);
}

/// The split in SPLIT-00000-of-00003.parquet, or else a usual name of one among the words.
std::optional<std::string> SplitIn(const std::string& name) {
  const auto dashed = Split(name, '-');
  if (dashed.size() >= 4 && ParseCount(dashed[1]) && dashed[2] == "of") return dashed[0];
  if (name.find('=') != std::string::npos) return std::nullopt;  // That is a column already.
  std::string spaced = name;
  std::ranges::replace_if(spaced, [](char c) { return c < 'A' || c == '_'; }, ' ');
  const auto words = Split(spaced, ' ');
  const auto word = std::ranges::find_if(words, IsSplitName);
  return word != words.end() ? std::optional(*word) : std::nullopt;
}

struct Place {
  std::optional<std::string> split;
  std::optional<std::string> subset;  // The folders above the name that gives the split.
};

Place PlaceOf(const Part& part) {
  auto names = Split(part.relative, '/');
  while (!names.empty()) {
    const auto split = SplitIn(names.back());
    names.pop_back();
    if (split) return {split, Join(names, "/")};
  }
  return {};
}

}  // namespace

void SelectFiles(const std::vector<HubFile>& listed, HubManifest& manifest) {
  const std::string& selection = manifest.selection;
  const auto pattern = selection.empty() ? std::vector<std::string>() : Split(selection, '/');
  std::vector<HubFile>& files = manifest.files;
  std::vector<std::string> unread;
  for (const HubFile& file : listed) {
    const auto path = Split(file.path, '/');
    const auto log = std::ranges::find_if(path, IsTransactionLog);
    if (log != path.end() && Matches(pattern, {path.begin(), log})) throw HasTransactionLog();
    const bool data = HasDataExtension(file.path) && !DescribesDataset(path.back());
    if (file.path == selection || (data && Matches(pattern, path))) {
      files.push_back(file);
    } else if (!IsDocumentation(path.back()) && Matches(pattern, path)) {
      unread.push_back(file.path);
    }
  }
  if (files.empty()) {
    throw Error(Reason::kSourceNotFound,
                selection.empty() ? "that revision has no data files"
                                  : fmt::format("that revision has no data in {}", selection));
  }
  if (!unread.empty()) {
    manifest.notes.push_back(fmt::format("Left out {} in no known format, such as {}.",
                                         Counted(unread.size(), "file"), unread.front()));
  }
  const auto others = std::ranges::stable_partition(files, IsParquet);
  if (others.empty() || others.size() == files.size()) return;
  manifest.notes.push_back(fmt::format("Left out {} other than Parquet, such as {}.",
                                       Counted(others.size(), "data file"), others.front().path));
  files.erase(others.begin(), others.end());
}

void LabelSplits(std::vector<Part>& parts) {
  for (const auto& [column, member] :
       {std::pair{"hf_subset", &Place::subset}, std::pair{"hf_split", &Place::split}}) {
    std::set<std::optional<std::string>> distinct;
    for (const Part& part : parts) distinct.insert(PlaceOf(part).*member);
    if (member == &Place::subset) distinct.erase(std::nullopt);
    if (distinct.size() < 2) continue;
    for (Part& part : parts) part.labels[column] = PlaceOf(part).*member;
  }
}

}  // namespace pipewhy
