#include "engine/retainer.h"

namespace pipewhy {

Retainer::Retainer(const RetainOptions& options, const HashPlan& plan)
    : retention_(options.retention),
      hashes_(options.staging_folder, !plan.key.empty()),
      values_(options.staging_folder) {}

Step Retainer::Add(const Batch& batch, std::span<const RowHash> hashes) {
  Step values = retention_ == Retention::kValue ? values_.Add(batch) : Step();
  return {[this, hashes, write_values = std::move(values.run)] {
            if (retention_ >= Retention::kRecord) hashes_.Add(hashes);
            if (write_values) write_values();
          },
          values.bytes};
}

Retained Retainer::Finish() { return {hashes_.Finish(), values_.Finish()}; }

}  // namespace pipewhy
