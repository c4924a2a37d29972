#pragma once

#include <cstddef>

#include "report/html/datasets.h"

namespace pipewhy::html {

/// The first `shown` incidents step by step, and then the others and what is not ruled out.
Html Incidents(const Investigation& investigation, std::size_t shown, const Directory& directory);

}  // namespace pipewhy::html
