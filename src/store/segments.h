#pragma once

// What a snapshot retains is cut into segments, each an object that is read and verified whole.

#include <arrow/io/type_fwd.h>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/pipeline.h"
#include "model/batch.h"
#include "model/snapshot.h"

namespace arrow::ipc {
struct IpcPayload;
}

namespace arrow::ipc::internal {
class IpcPayloadWriter;
}

namespace pipewhy {

class Store;

inline constexpr std::string_view kHashesExtension = ".hashes";
inline constexpr std::string_view kValuesExtension = ".arrow";

std::string ObjectPath(const std::string& folder, const StoredObject& object,
                       std::string_view extension);

/// Writes row hashes to a staging folder.
class HashWriter {
 public:
  HashWriter(std::string folder, bool keyed) : folder_(std::move(folder)), keyed_(keyed) {}

  void Add(std::span<const RowHash> rows);
  std::vector<StoredObject> Finish();

 private:
  void Flush();

  std::string folder_;
  bool keyed_;
  std::string bytes_;
  std::uint64_t rows_ = 0;
  std::vector<StoredObject> objects_;
};

/// Writes records to a staging folder, as compressed Arrow IPC files.
class ValueWriter {
 public:
  explicit ValueWriter(std::string folder);
  ~ValueWriter();

  /// Compresses on the calling thread. The steps must run in row order.
  Step Add(const Batch& batch);
  std::vector<StoredObject> Finish();

 private:
  void Write(const Batch& batch, const arrow::ipc::IpcPayload& payload);
  void Flush();

  std::string folder_;
  SchemaPtr schema_;
  std::shared_ptr<arrow::io::BufferOutputStream> sink_;
  std::unique_ptr<arrow::ipc::internal::IpcPayloadWriter> writer_;
  std::uint64_t rows_ = 0;
  std::vector<StoredObject> objects_;
};

void ReadHashes(const Store& store, const Snapshot& snapshot,
                const std::function<void(std::span<const RowHash>)>& take);

/// Emits the batches of one of `Retained::values`.
void ReadValues(const Store& store, const StoredObject& segment,
                const std::function<void(const Batch&)>& emit);

}  // namespace pipewhy
