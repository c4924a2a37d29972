#pragma once

#include "model/diff_result.h"
#include "report/html/markup.h"

namespace pipewhy::html {

/// A distribution as a table with bars, so that a change too small to see can still be read.
Html Chart(const Distribution& distribution);

}  // namespace pipewhy::html
