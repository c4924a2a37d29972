#pragma once

#include "model/batch.h"
#include "source/dataset.h"

namespace pipewhy {

/// The columns of the earlier parts and of this one. Throws SCHEMA_MISMATCH as UnifyParts does.
SchemaPtr MergeSchemas(const SchemaPtr& earlier, const SchemaPtr& own, const Part& part);

/// The columns of all the parts together, or null for an open schema. Throws SCHEMA_MISMATCH if two
/// parts give one column different types.
SchemaPtr UnifyParts(const Dataset& dataset, Reading& reading);

}  // namespace pipewhy
