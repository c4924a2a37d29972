#include "source/npy/reader.h"

#include <arrow/array/array_nested.h>
#include <arrow/record_batch.h>

#include <algorithm>

#include "source/npy/elements.h"

namespace pipewhy {
namespace {

Error WrongSize() {
  return {Reason::kMalformedInput, "the data is not of the size that the header's shape gives",
          "The file is damaged or was cut short."};
}

class NpyReader final : public Reader {
 public:
  explicit NpyReader(Input& input)
      : input_(input), header_(npy::ReadHeader(input.bytes(), input.limits())) {
    const auto& shape = header_.shape;
    rows_ = shape.empty() ? 1 : shape[0];
    columns_ = {{"value", 0}};
    for (std::size_t axis = 1; axis < shape.size(); ++axis) AddAxis(axis);
    row_bytes_ = npy::Product(header_.dtype.size, columns_.size());
    input.limits().Check(Limit::kRecordBytes, row_bytes_, "a row");
    if (row_bytes_ > INT32_MAX) throw Error(Reason::kLimitExceeded, "a row is too long to hold");
    // With no bytes to run out of, nothing else would bound the number of rows.
    if (row_bytes_ == 0)
      input.limits().Check(Limit::kBlockRecords, rows_, "the number of empty rows");
    by_column_ = header_.fortran_order && columns_.size() > 1;
    if (by_column_) {
      if (input.file().size() != header_.data_offset + npy::Product(rows_, row_bytes_))
        throw WrongSize();
      input.file().HashAlongside();
    }
    schema_ = ToBatch({}, 0)->schema();
  }

  SchemaPtr schema() const override { return schema_; }

  Chunk NextChunk() override {
    if (next_row_ == rows_) {
      if (!by_column_ && !input_.bytes().Peek(1).empty()) throw WrongSize();
      return {};
    }
    constexpr std::uint64_t kChunkBytes = 4 << 20;
    const std::uint64_t count = std::min<std::uint64_t>(
        {kChunkBytes / std::max<std::uint64_t>(row_bytes_, 1) + 1, kBatchRows, rows_ - next_row_});
    std::string bytes = by_column_ ? ReadColumns(count) : input_.bytes().Read(count * row_bytes_);
    if (bytes.size() < count * row_bytes_) throw WrongSize();
    next_row_ += count;
    return
        [this, count, bytes = std::move(bytes)](const Emit& emit) { emit(ToBatch(bytes, count)); };
  }

 private:
  struct Column {
    std::string name;             // Its indices along the axes after the first, such as "2,0".
    std::uint64_t fortran_index;  // Where it comes in a file in Fortran order.
  };

  void AddAxis(std::size_t axis) {
    const std::uint64_t extent = header_.shape[axis];
    input_.limits().Check(Limit::kFieldCount, npy::Product(columns_.size(), extent),
                          "the number of columns");
    std::vector<Column> wider;
    for (const Column& column : columns_) {
      for (std::uint64_t i = 0; i < extent; ++i) {
        wider.push_back({(axis == 1 ? "" : column.name + ",") + std::to_string(i),
                         column.fortran_index + i * columns_.size()});
      }
    }
    columns_ = std::move(wider);
  }

  std::string ReadColumns(std::uint64_t count) const {
    const std::uint64_t size = header_.dtype.size;
    std::string bytes(count * row_bytes_, 0);
    char* out = bytes.data();
    for (const Column& column : columns_) {
      const std::uint64_t offset =
          header_.data_offset + (column.fortran_index * rows_ + next_row_) * size;
      out += input_.file().ReadAt(offset, out, count * size);
    }
    bytes.resize(out - bytes.data());
    return bytes;
  }

  Batch ToBatch(std::string_view bytes, std::uint64_t count) const {
    const npy::Dtype& dtype = header_.dtype;
    const auto rows = static_cast<std::int64_t>(count);
    arrow::FieldVector fields;
    arrow::ArrayVector arrays;
    for (const Column& column : columns_) {
      const std::uint64_t start =
          count == 0 ? 0 : arrays.size() * dtype.size * (by_column_ ? count : 1);
      arrays.push_back(
          npy::ToArrow(dtype, {bytes.data() + start, by_column_ ? dtype.size : row_bytes_, rows}));
      fields.push_back(arrow::field(column.name, arrays.back()->type()));
    }
    if (dtype.kind == npy::Dtype::kStruct && header_.shape.size() <= 1) {
      return Unwrap(arrow::RecordBatch::FromStructArray(arrays[0]));
    }
    return arrow::RecordBatch::Make(arrow::schema(std::move(fields)), rows, std::move(arrays));
  }

  Input& input_;
  npy::Header header_;
  std::vector<Column> columns_;
  std::uint64_t rows_ = 0;
  std::uint64_t row_bytes_ = 0;
  bool by_column_ = false;
  SchemaPtr schema_;
  std::uint64_t next_row_ = 0;
};

}  // namespace

std::unique_ptr<Reader> OpenNpy(Input& input) { return std::make_unique<NpyReader>(input); }

}  // namespace pipewhy
