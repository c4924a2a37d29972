#include "store/segments.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <cstring>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/sha256.h"
#include "store/documents.h"

namespace pipewhy {
namespace {

namespace ipc = arrow::ipc;

constexpr std::size_t kSegmentBytes = 8 << 20;

struct HashesHeader {
  std::array<char, 8> magic{'P', 'W', 'H', 'A', 'S', 'H', 'E', 'S'};
  std::uint32_t version = kStoreVersion;
  std::uint32_t entry_bytes = 0;
};

HashesHeader HeaderFor(bool keyed) { return {.entry_bytes = keyed ? 32U : 16U}; }

StoredObject Stage(const std::string& folder, std::string_view bytes, std::uint64_t rows,
                   std::string_view extension) {
  StoredObject object{Sha256Of(bytes), bytes.size(), rows};
  File::Open(ObjectPath(folder, object, extension), O_WRONLY | O_CREAT | O_TRUNC).Write(bytes);
  return object;
}

ipc::IpcWriteOptions WriteOptions() {
  auto options = ipc::IpcWriteOptions::Defaults();
  options.use_threads = false;
  options.max_recursion_depth = kMaxTypeDepth;
  options.codec = Unwrap(arrow::util::Codec::Create(arrow::Compression::ZSTD, 1));
  return options;
}

ipc::IpcPayload Compress(const arrow::RecordBatch& batch) {
  ipc::IpcPayload payload;
  Check(ipc::GetRecordBatchPayload(batch, WriteOptions(), &payload));
  return payload;
}

}  // namespace

std::string ObjectPath(const std::string& folder, const StoredObject& object,
                       std::string_view extension) {
  return fmt::format("{}/{}{}", folder, object.sha256, extension);
}

void HashWriter::Add(std::span<const RowHash> rows) {
  const HashesHeader header = HeaderFor(keyed_);
  for (const RowHash& row : rows) {
    if (rows_++ == 0) bytes_ = BytesOf(&header);
    bytes_ += keyed_ ? BytesOf(&row) : BytesOf(&row.row);
    if (bytes_.size() >= kSegmentBytes) Flush();
  }
}

void HashWriter::Flush() {
  if (rows_ > 0)
    objects_.push_back(Stage(folder_, bytes_, std::exchange(rows_, 0), kHashesExtension));
}

std::vector<StoredObject> HashWriter::Finish() {
  Flush();
  return std::move(objects_);
}

ValueWriter::ValueWriter(std::string folder)
    : folder_(std::move(folder)), schema_(arrow::schema({})) {}

ValueWriter::~ValueWriter() = default;

Step ValueWriter::Add(const Batch& batch) {
  return {[this, batch, payload = Compress(*batch)] { Write(batch, payload); }, BytesIn(*batch)};
}

void ValueWriter::Write(const Batch& batch, const ipc::IpcPayload& payload) {
  // The batches of an open schema differ, and those of one file cannot.
  if (const SchemaPtr wider = Union(schema_, batch->schema()); wider != schema_) {
    Flush();
    schema_ = wider;
  }
  if (!writer_) {
    sink_ = Unwrap(arrow::io::BufferOutputStream::Create());
    writer_ = Unwrap(ipc::internal::MakePayloadFileWriter(sink_.get(), schema_, WriteOptions()));
    ipc::IpcPayload header;
    Check(ipc::GetSchemaPayload(*schema_, WriteOptions(), ipc::DictionaryFieldMapper(*schema_),
                                &header));
    Check(writer_->Start());
    Check(writer_->WritePayload(header));
  }
  Check(writer_->WritePayload(
      batch->schema()->Equals(*schema_) ? payload : Compress(*Conform(batch, schema_))));
  rows_ += batch->num_rows();
  if (static_cast<std::size_t>(Unwrap(sink_->Tell())) >= kSegmentBytes) Flush();
}

void ValueWriter::Flush() {
  if (!writer_) return;
  Check(std::exchange(writer_, nullptr)->Close());
  const auto bytes = Unwrap(sink_->Finish());
  objects_.push_back(
      Stage(folder_, std::string_view(*bytes), std::exchange(rows_, 0), kValuesExtension));
}

std::vector<StoredObject> ValueWriter::Finish() {
  Flush();
  return std::move(objects_);
}

void ReadHashes(const Store& store, const Snapshot& snapshot,
                const std::function<void(std::span<const RowHash>)>& take) {
  const HashesHeader header = HeaderFor(!snapshot.plan.key.empty());
  for (const StoredObject& object : snapshot.retained.hashes) {
    CheckInterrupt();
    const std::string bytes = store.ReadObject(object, kHashesExtension);
    if (!bytes.starts_with(BytesOf(&header)) ||
        (bytes.size() - sizeof header) / header.entry_bytes != object.rows) {
      throw Damaged(object.sha256, "does not hold the hashes that its snapshot lists");
    }
    std::vector<RowHash> rows(object.rows);
    const char* entry = bytes.data() + sizeof header;
    for (RowHash& row : rows) {
      std::memcpy(&row.key, entry, sizeof row.key);
      entry += header.entry_bytes;
      std::memcpy(&row.row, entry - sizeof row.row, sizeof row.row);
    }
    take(rows);
  }
}

void ReadValues(const Store& store, const StoredObject& segment,
                const std::function<void(const Batch&)>& emit) {
  auto options = ipc::IpcReadOptions::Defaults();
  options.use_threads = false;
  options.max_recursion_depth = kMaxTypeDepth;
  const auto file = std::make_shared<arrow::io::BufferReader>(
      arrow::Buffer::FromString(store.ReadObject(segment, kValuesExtension)));
  const auto reader = Unwrap(ipc::RecordBatchFileReader::Open(file, options));
  for (int i = 0; i < reader->num_record_batches(); ++i) emit(Unwrap(reader->ReadRecordBatch(i)));
}

}  // namespace pipewhy
