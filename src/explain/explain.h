#pragma once

#include "diff/compare.h"

namespace pipewhy {

/// Compare, with the findings in its result if both sides have values and the options ask for them.
Comparison CompareAndExplain(const Sides<Operand>& operands, const DiffOptions& options);

}  // namespace pipewhy
