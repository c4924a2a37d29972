#pragma once

#include <memory>

#include "source/reader.h"

namespace pipewhy {

/// Delimited text: see docs/formats.md.
std::unique_ptr<Reader> OpenCsv(Input& input);

}  // namespace pipewhy
