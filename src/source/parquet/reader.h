#pragma once

#include <memory>

#include "source/reader.h"

namespace pipewhy {

/// A chunk is a row group.
std::unique_ptr<Reader> OpenParquet(Input& input);

}  // namespace pipewhy
