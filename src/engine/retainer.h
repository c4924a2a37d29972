#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/pipeline.h"
#include "model/snapshot.h"
#include "store/segments.h"

namespace pipewhy {

/// What a capture keeps beside its digests. It is a plain value, so that it can go to the worker.
struct RetainOptions {
  Retention retention = Retention::kDataset;
  std::optional<std::uint64_t> sketch_bytes;
  std::string staging_folder;

  static void Fields(auto& self, auto&& visit) {
    visit("retention", self.retention);
    visit("sketch_bytes", self.sketch_bytes);
    visit("staging_folder", self.staging_folder);
  }
};

/// Stages what a snapshot keeps of its rows.
class Retainer {
 public:
  Retainer(const RetainOptions& options, const HashPlan& plan);

  /// Any thread may call it. The steps must run in row order, while `hashes` is still there.
  /// `batch` may be null unless values are retained.
  Step Add(const Batch& batch, std::span<const RowHash> hashes);
  Retained Finish();

 private:
  Retention retention_;
  HashWriter hashes_;
  ValueWriter values_;
};

}  // namespace pipewhy
