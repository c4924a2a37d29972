#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"

namespace pipewhy {

/// One file of a dataset.
struct Part {
  std::string path;
  std::string relative;  // To the dataset's folder. Empty if the dataset is this one file.
  FileIdentity identity;

  bool operator==(const Part&) const = default;
  static void Fields(auto& self, auto&& visit) {
    visit("path", self.path);
    visit("relative", self.relative);
    visit("identity", self.identity);
  }
};

struct PartListing {
  std::vector<Part> parts;           // By name.
  std::vector<std::string> ignored;  // Files that are passed over, other than the usual markers.

  static void Fields(auto& self, auto&& visit) {
    visit("parts", self.parts);
    visit("ignored", self.ignored);
  }
};

bool IsGlob(const std::string& path);

/// The files that a path, a folder or a glob stands for. Throws SOURCE_NOT_FOUND if there are none.
/// `of_code` takes names that start with an underscore too.
PartListing ListParts(const std::string& path, bool of_code = false);

/// The values in the NAME=VALUE folders of a part's relative path, as Hive writes them.
std::vector<std::pair<std::string, std::optional<std::string>>> PartitionValues(const Part& part);

}  // namespace pipewhy
