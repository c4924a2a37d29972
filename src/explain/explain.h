#pragma once

#include "diff/compare.h"

namespace pipewhy {

/// Compare, with the findings and distributions that the options ask for, if both sides have
/// values.
Comparison CompareAndExplain(const Sides<Operand>& operands, const DiffOptions& options);

}  // namespace pipewhy
