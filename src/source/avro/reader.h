#pragma once

#include <memory>

#include "source/reader.h"

namespace pipewhy {

/// An Avro object container. A chunk is a run of blocks.
std::unique_ptr<Reader> OpenAvro(Input& input);

}  // namespace pipewhy
