#pragma once

#include <arrow/type_fwd.h>

#include "base/hash128.h"
#include "model/batch.h"
#include "model/modes.h"

namespace pipewhy {

/// Writes the hash of each of the array's cells to `out`.
void HashCellsInto(const arrow::Field& field, const ArrayPtr& array, Profile profile, Hash128* out);

}  // namespace pipewhy
