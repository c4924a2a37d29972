#pragma once

#include "model/batch.h"
#include "source/csv/layout.h"
#include "source/csv/tokenizer.h"
#include "source/input.h"

namespace pipewhy::csv {

/// Checks a block's records and turns them into columns of `schema`.
Batch Decode(const Block& block, const Layout& layout, const SchemaPtr& schema, Input& input);

}  // namespace pipewhy::csv
