#include "source/npy/reader.h"

#include <arrow/record_batch.h>

#include <algorithm>

#include "source/npy/layout.h"

namespace pipewhy {
namespace {

Error WrongSize() {
  return {Reason::kMalformedInput, "the data is not of the size that the header's shape gives",
          "The file is damaged or was cut short."};
}

/// In Fortran order, and in whole columns.
std::vector<std::int64_t> ColumnStrides(const std::vector<std::uint64_t>& shape) {
  std::vector<std::int64_t> strides{0, 1};
  for (std::size_t axis = 1; axis + 1 < shape.size(); ++axis)
    strides.push_back(static_cast<std::int64_t>(npy::Product(strides.back(), shape[axis])));
  return strides;
}

class NpyReader final : public Reader {
 public:
  explicit NpyReader(Input& input)
      : input_(input),
        header_(npy::ReadHeader(input.bytes(), input.limits())),
        layout_(header_, ColumnStrides(header_.shape), input.limits()),
        by_column_(header_.fortran_order && layout_.starts().size() > 1) {
    if (by_column_) {
      const std::uint64_t data_bytes = npy::Product(layout_.rows(), layout_.row_bytes());
      if (input.file().size() != header_.data_offset + data_bytes) throw WrongSize();
      input.file().HashAlongside();
    }
    schema_ = layout_.ToBatch(0, {})->schema();
  }

  SchemaPtr schema() const override { return schema_; }

  Chunk NextChunk() override {
    if (next_row_ == layout_.rows()) {
      if (!by_column_ && !input_.bytes().Peek(1).empty()) throw WrongSize();
      return {};
    }
    const std::uint64_t count = std::min(layout_.batch_rows(), layout_.rows() - next_row_);
    const std::uint64_t size = count * layout_.row_bytes();
    std::string bytes = by_column_ ? ReadColumns(count) : input_.bytes().Read(size);
    if (bytes.size() < size) throw WrongSize();
    next_row_ += count;
    return
        [this, count, bytes = std::move(bytes)](const Emit& emit) { emit(ToBatch(bytes, count)); };
  }

 private:
  std::string ReadColumns(std::uint64_t count) const {
    const std::uint64_t size = header_.dtype.size;
    std::string bytes(count * layout_.row_bytes(), 0);
    char* out = bytes.data();
    for (const std::uint64_t column : layout_.starts()) {
      const std::uint64_t offset =
          header_.data_offset + (column * layout_.rows() + next_row_) * size;
      out += input_.file().ReadAt(offset, out, count * size);
    }
    bytes.resize(out - bytes.data());
    return bytes;
  }

  Batch ToBatch(std::string_view bytes, std::uint64_t count) const {
    const std::uint64_t size = header_.dtype.size;
    return layout_.ToBatch(count, [&](std::size_t column) -> npy::Strided {
      return {bytes.data() + column * size * (by_column_ ? count : 1),
              by_column_ ? size : layout_.row_bytes(), static_cast<std::int64_t>(count)};
    });
  }

  Input& input_;
  npy::Header header_;
  npy::Layout layout_;
  bool by_column_;
  SchemaPtr schema_;
  std::uint64_t next_row_ = 0;
};

}  // namespace

std::unique_ptr<Reader> OpenNpy(Input& input) { return std::make_unique<NpyReader>(input); }

}  // namespace pipewhy
