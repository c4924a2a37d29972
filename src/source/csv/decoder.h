#pragma once

#include "model/batch.h"
#include "source/csv/layout.h"
#include "source/csv/tokenizer.h"
#include "source/reader.h"

namespace pipewhy::csv {

/// Checks a block's records and turns them into columns of `schema`. If `columns` is given, it may
/// leave out the others.
Batch Decode(const Block& block, const Layout& layout, const SchemaPtr& schema,
             const ColumnNames* columns, Input& input);

/// The text of each record that Decode would make a row of or refuse.
std::vector<std::string_view> SplitRows(const Block& block, const Layout& layout, Input& input);

}  // namespace pipewhy::csv
