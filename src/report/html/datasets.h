#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/diff_result.h"
#include "report/html/widgets.h"

namespace pipewhy::html {

/// Where on the page each dataset is. Names are the user's, so places are numbered.
class Anchors {
 public:
  void Add(const std::string& name) { numbers_.try_emplace(name, numbers_.size()); }
  std::string Id(const std::string& name) const;
  /// For an `href`.
  std::string Link(const std::string& name) const { return '#' + Id(name); }
  /// The name, as a link.
  Html To(const std::string& name) const;

 private:
  std::map<std::string, std::size_t> numbers_;
};

struct DatasetEntry {
  std::string name;
  std::string status;
  const DiffResult* diff = nullptr;
  Html facts;  // Beside those of the comparison.
  bool open = false;
};

/// A line for each dataset, which opens to its comparison. Entries come in the order in which they
/// matter: once the page is large, the later ones have no charts or rows.
Html DatasetList(const std::vector<DatasetEntry>& entries, const Anchors& anchors);

/// How many there are of each status.
Html StatusTiles(const std::vector<DatasetEntry>& entries);

}  // namespace pipewhy::html
