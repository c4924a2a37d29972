#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "source/input.h"

namespace pipewhy::csv {

/// How the records below the header are to be read.
struct Layout {
  char delimiter = ',';
  std::vector<std::string> names;
  std::size_t most_fields = 0;  // Those beyond `names` must be empty.
  std::uint64_t first_line = 1;
};

/// Takes everything up to the first record from the input's text, and notes what it inferred.
Layout ReadLayout(Input& input);

}  // namespace pipewhy::csv
