#pragma once

#include <memory>
#include <string>

#include "source/dataset.h"

namespace pipewhy {

/// Reads one part of a dataset: its file's columns, and then its partition values.
/// Every error names the part.
class PartReader {
 public:
  PartReader(const Dataset& dataset, const Part& part, bool hash, Progress* progress);

  /// Null where batches differ in their columns.
  const SchemaPtr& schema() const { return schema_; }
  Chunk NextChunk();

  /// Call when all the chunks are done. Adds what was learnt to `description`.
  void Finish(Description& description);
  void AddReading(Reading& reading) const;

 private:
  template <typename Work>
  auto Guarded(Work work) const;
  Error Diagnose(const Error& error) const;
  void Open();
  Batch WithPartition(const Batch& batch) const;

  const Dataset& dataset_;
  const Part& part_;
  std::unique_ptr<Input> input_;
  std::unique_ptr<Reader> reader_;  // Null for an empty part.
  SchemaPtr schema_;
};

/// The columns of all the parts together, or null for an open schema. Throws SCHEMA_MISMATCH if two
/// parts give one column different types.
SchemaPtr UnifyParts(const Dataset& dataset, Reading& reading);

}  // namespace pipewhy
