#pragma once

#include "model/diff_result.h"
#include "report/html/markup.h"

namespace pipewhy::html {

/// A distribution as a table with bars, so that a change too small to see can still be read.
/// `changed` is the number of the column's changed cells.
Html Chart(const Distribution& distribution, std::uint64_t changed);

}  // namespace pipewhy::html
