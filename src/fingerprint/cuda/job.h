#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "fingerprint/backend.h"
#include "fingerprint/cuda/kernels.h"

namespace pipewhy::cuda {

Xxh3 HasherFor(Word seed);

/// The hashing of one batch on a device: the input to upload, the kernels to launch in order, and
/// how to read the results, which are at the start of the work buffer.
class Job {
 public:
  /// `batch` must have rows.
  Job(Batch batch, const HashPlan& plan);

  std::size_t input_bytes() const { return input_bytes_; }
  std::size_t work_bytes() const { return work_bytes_; }
  std::size_t result_bytes() const { return result_bytes_; }
  const std::vector<Launch>& launches() const { return launches_; }

  void WriteInput(Byte* input) const;
  /// Adds the batch's rows to the end of `hashed`.
  void ReadResults(const Byte* results, HashedBatch& hashed) const;

 private:
  /// How the cells of one column are hashed, at every depth.
  struct Rule {
    Profile profile;
    Word seed;
    Offset hasher;
  };

  /// Plans the hashes of the cells, and returns where they will be.
  Offset AddCells(const arrow::Field& field, const ArrayPtr& array, const Rule& rule);
  /// Returns false if the device has no kernel for these values.
  bool PlanScalars(const arrow::Array& array, const Rule& rule, Launch& launch);
  /// `type` is the field's, because the array's own may lack the marks of its children.
  bool PlanNested(const arrow::DataType& type, const arrow::Array& array, const Rule& rule,
                  Launch& launch);

  /// Both put bytes in the input. Those referred to must be the batch's own, or static.
  Offset Refer(std::string_view bytes);
  Offset Keep(std::string_view bytes);
  Offset ReferToBits(const arrow::Array& array, int buffer);
  Offset Reserve(std::size_t work_bytes);

  Batch batch_;
  bool keyed_;
  std::vector<Launch> launches_;
  std::vector<std::pair<Offset, std::string_view>> pieces_;
  std::deque<std::string> kept_;
  std::size_t input_bytes_ = 0;
  std::size_t work_bytes_ = 0;
  std::size_t result_bytes_ = 0;
  Offset sums_ = 0;
};

}  // namespace pipewhy::cuda
