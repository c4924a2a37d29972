#include "explain/explain.h"

namespace pipewhy {

Comparison CompareAndExplain(const Sides<Operand>& operands, const DiffOptions& options) {
  return Compare(operands, options);
}

}  // namespace pipewhy
