#pragma once

#include "model/batch.h"
#include "model/limits.h"

namespace pipewhy {

/// A batch from an Arrow reader in the plain form of model/batch.h. It drops all metadata, so that
/// a file cannot pass its own marks off as ours.
Batch MakePlain(const arrow::RecordBatch& batch, const Limits& limits);

/// What MakePlain gives for no rows of this schema.
Batch EmptyPlain(const SchemaPtr& schema, const Limits& limits);

}  // namespace pipewhy
