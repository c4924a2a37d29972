#include "source/csv/decoder.h"

#include <arrow/array/array_binary.h>
#include <arrow/array/builder_binary.h>
#include <arrow/record_batch.h>
#include <fmt/core.h>

#include <cstring>
#include <map>

#include "base/text.h"
#include "base/unicode.h"
#include "source/csv/guess.h"
#include "source/csv/respell.h"
#include "source/declared_column.h"
#include "source/encoding.h"

namespace pipewhy::csv {
namespace {

/// A cell up to this long is copied with one fixed-size move, whatever its length.
constexpr std::size_t kShortCell = 32;
static_assert(kShortCell < TextBuffer::kPadding);

class Decoder {
 public:
  Decoder(const Block& block, const Layout& layout, Input& input)
      : block_(block),
        layout_(layout),
        input_(input),
        options_(input.spec().text),
        tokens_(block) {}

  Batch Run(const SchemaPtr& schema) {
    CheckText();
    SelectRows();
    const auto& declared = input_.spec().schema;
    const bool respelled =
        !options_.null_markers.empty() || options_.decimal_comma || !options_.date_formats.empty();
    bytes_ =
        Unwrap(arrow::AllocateBuffer(static_cast<std::int64_t>(tokens_.text.size() + kShortCell)));
    arrow::ArrayVector columns;
    for (std::uint32_t column = 0; column < width(); ++column) {
      const auto texts = Gather(column);
      if (declared) {
        columns.push_back(Typed(*texts, column, declared->fields[column]));
      } else {
        columns.push_back(respelled ? Respelled(*texts) : texts);
      }
    }
    return arrow::RecordBatch::Make(schema, rows(), std::move(columns));
  }

 private:
  std::uint32_t width() const { return layout_.names.size(); }
  std::int64_t rows() const { return static_cast<std::int64_t>(firsts_.size()); }

  Error AtRecord(const Error& error, std::uint32_t first) const {
    return error.At(block_.Where(tokens_.starts[first]));
  }

  Error AtCell(const Error& error, std::int64_t row, std::uint32_t column) const {
    return AtRecord(error.At(fmt::format("column '{}'", layout_.names[column])), firsts_[row]);
  }

  void CheckText() const {
    if (!IsUtf8(tokens_.text)) throw NotUtf8().At(block_.Where(ValidUtf8Prefix(tokens_.text)));
    const Limits& limits = input_.limits();
    if (tokens_.text.size() <= limits[Limit::kRecordBytes]) return;
    const std::size_t real_size = tokens_.text.size() - (block_.line_end_added ? 1 : 0);
    for (const Record& record : tokens_.records) {
      const auto size = std::min(tokens_.EndOf(record), real_size) - tokens_.starts[record.first];
      if (size > limits[Limit::kRecordBytes]) {
        throw AtRecord(limits.Exceeded(Limit::kRecordBytes, "the record"), record.first);
      }
    }
  }

  void SelectRows() {
    firsts_.reserve(tokens_.records.size());
    bool skipped_blank = false;
    for (const Record& record : tokens_.records) {
      if (record.count == width()) {
        firsts_.push_back(record.first);
      } else if (record.count == 1 && Trim(tokens_.Field(record.first)).empty()) {
        skipped_blank = true;
      } else if (record.count < width() && options_.short_rows) {
        AddPadded(record);
      } else {
        CheckExtraFields(record);
        firsts_.push_back(record.first);
      }
    }
    if (skipped_blank) input_.Note("Left out blank lines.");
  }

  /// Copies the record's positions to the end of the list, and adds empty fields there.
  void AddPadded(const Record& record) {
    auto& starts = tokens_.starts;
    short_rows_[rows()] = record.count;
    firsts_.push_back(starts.size());
    for (std::uint32_t i = 0; i <= width(); ++i) {
      starts.push_back(i <= record.count ? starts[record.first + i] : starts.back() + 1);
    }
  }

  void CheckExtraFields(const Record& record) const {
    if (record.count < width() || record.count > layout_.most_fields) throw Ragged(record);
    for (std::uint32_t i = width(); i < record.count; ++i) {
      const std::string_view field = tokens_.Field(record.first + i);
      if (field.empty() || field == "\"\"") continue;
      throw AtRecord({Reason::kMalformedInput,
                      fmt::format("field {} has a value, but no name in the header", i + 1),
                      "Name the column, or read the file with --no-header."},
                     record.first);
    }
  }

  Error Ragged(const Record& record) const {
    std::string remedy =
        record.count < width()
            ? "The file may be cut short. To read missing fields as null, use --short-rows."
            : fmt::format(
                  "A value that holds '{}' must be quoted. If that is not the delimiter, "
                  "name it with --delimiter.",
                  DelimiterName(layout_.delimiter));
    if (block_.first_line == layout_.first_line && record.first == 0 && options_.header) {
      remedy += " If the header is further down, use --skip-rows.";
    }
    return AtRecord(
        {Reason::kMalformedInput,
         fmt::format("expected {}, found {}", Counted(width(), "field"), record.count), remedy},
        record.first);
  }

  /// The cells of one column, without their quotes. An empty one is null.
  std::shared_ptr<arrow::StringArray> Gather(std::uint32_t column) {
    const std::int64_t count = rows();
    const std::shared_ptr<arrow::Buffer> offset_buffer =
        Unwrap(arrow::AllocateBuffer(4 * (count + 1)));
    auto* const offsets = offset_buffer->mutable_data_as<std::int32_t>();
    char* const out = bytes_->mutable_data_as<char>() + used_;
    const char* const text = tokens_.text.data();
    const std::uint32_t* const starts = tokens_.starts.data() + column;
    const std::uint32_t* const firsts = firsts_.data();
    const bool padded = !short_rows_.empty();  // Then an empty cell may lie past the text.
    std::size_t size = 0;
    std::int64_t empties = 0;
    offsets[0] = 0;
    for (std::int64_t row = 0; row < count; ++row) {
      const std::uint32_t* const start = starts + firsts[row];
      std::size_t length = start[1] - start[0] - 1;
      const char* const cell = padded && length == 0 ? text : text + start[0];
      if (*cell == '"' && length > 0) [[unlikely]] {
        const auto unquoted = Unquote({cell, length}, out + size);
        if (!unquoted) throw AtCell(TextAfterQuote(), row, column);
        length = *unquoted;
      } else {
        std::memcpy(out + size, cell, kShortCell);
        if (length > kShortCell) std::memcpy(out + size, cell, length);
      }
      empties += length == 0 ? 1 : 0;
      size += length;
      offsets[row + 1] = static_cast<std::int32_t>(size);
    }
    if (size > input_.limits()[Limit::kFieldBytes]) CheckLengths(offsets, column);
    const auto cells = arrow::SliceBuffer(bytes_, used_, static_cast<std::int64_t>(size));
    used_ += cells->size();
    return std::make_shared<arrow::StringArray>(count, offset_buffer, cells,
                                                empties > 0 ? NotEmpty(offsets) : nullptr, empties);
  }

  std::shared_ptr<arrow::Buffer> NotEmpty(const std::int32_t* offsets) const {
    auto bitmap = Unwrap(arrow::AllocateEmptyBitmap(rows()));
    std::uint8_t* const bits = bitmap->mutable_data();
    for (std::size_t row = 0, count = firsts_.size(); row < count; ++row) {
      bits[row / 8] |= (offsets[row + 1] != offsets[row] ? 1 : 0) << (row % 8);
    }
    return bitmap;
  }

  void CheckLengths(const std::int32_t* offsets, std::uint32_t column) const {
    const std::uint64_t most = input_.limits()[Limit::kFieldBytes];
    for (std::int64_t row = 0; row < rows(); ++row) {
      if (static_cast<std::uint64_t>(offsets[row + 1] - offsets[row]) > most) {
        throw AtCell(input_.limits().Exceeded(Limit::kFieldBytes, "the value"), row, column);
      }
    }
  }

  ArrayPtr Respelled(const arrow::StringArray& texts) const {
    arrow::StringBuilder builder;
    for (std::int64_t row = 0; row < texts.length(); ++row) {
      const std::string_view cell = texts.GetView(row);
      if (cell.empty() || Contains(options_.null_markers, cell)) {
        Check(builder.AppendNull());
      } else {
        const auto standard = Respell(cell, options_);
        Check(builder.Append(standard ? *standard : cell));
      }
    }
    return Unwrap(builder.Finish());
  }

  ArrayPtr Typed(const arrow::StringArray& texts, std::uint32_t column,
                 const DeclaredField& field) const {
    DeclaredColumn values(field);
    for (std::int64_t row = 0; row < texts.length(); ++row) {
      const std::string_view cell = texts.GetView(row);
      const auto padded = short_rows_.find(row);
      const bool missing = padded != short_rows_.end() && column >= padded->second;
      try {
        if (missing || Contains(field.null_markers, cell) ||
            Contains(options_.null_markers, cell)) {
          values.AppendNull();
          continue;
        }
        const auto standard =
            field.type == DeclaredType::kText ? std::nullopt : Respell(cell, options_);
        values.Append(standard ? *standard : cell);
      } catch (const Error& error) {
        throw AtCell(error, row, column);
      }
    }
    return values.Finish();
  }

  const Block& block_;
  const Layout& layout_;
  Input& input_;
  const TextOptions& options_;
  Tokens tokens_;
  std::vector<std::uint32_t> firsts_;                 // Of each row, the index of its first field.
  std::map<std::int64_t, std::uint32_t> short_rows_;  // How many fields each had.
  std::shared_ptr<arrow::Buffer> bytes_;              // The cells of one column after another.
  std::int64_t used_ = 0;
};

}  // namespace

Batch Decode(const Block& block, const Layout& layout, const SchemaPtr& schema, Input& input) {
  return Decoder(block, layout, input).Run(schema);
}

}  // namespace pipewhy::csv
