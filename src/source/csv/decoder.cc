#include "source/csv/decoder.h"

#include <arrow/array/array_binary.h>
#include <arrow/array/builder_binary.h>
#include <arrow/record_batch.h>
#include <fmt/core.h>

#include <cstring>
#include <map>
#include <span>

#include "base/text.h"
#include "base/unicode.h"
#include "source/csv/guess.h"
#include "source/csv/respell.h"
#include "source/declared_column.h"
#include "source/encoding.h"
#include "source/text_column.h"

namespace pipewhy::csv {
namespace {

constexpr const char* kBlankLinesNote = "Left out blank lines.";

/// How far a copy may run past a cell, in the text and in the column.
constexpr std::size_t kOverrun = 64;
static_assert(kOverrun < TextBuffer::kPadding);

/// Copies one column of a block whose quotes only ever enclose a field. A cell of up to `kMove`
/// bytes takes one fixed-size move, whatever its length.
template <std::size_t kMove>
[[gnu::noinline]] void CopyCells(const char* text, const std::uint32_t* starts,
                                 std::span<const std::uint32_t> firsts, char* out,
                                 std::int32_t* ends) {
  std::size_t size = 0;
  for (const std::uint32_t first : firsts) {
    const std::size_t start = starts[first];
    const std::size_t quoted = text[start] == '"' ? 1 : 0;
    const char* const cell = text + start + quoted;
    const std::size_t length = starts[first + 1] - start - 1 - 2 * quoted;
    std::memcpy(out + size, cell, kMove);
    if (length > kMove) [[unlikely]] {
      for (std::size_t at = kMove; at < length; at += kOverrun) {
        std::memcpy(out + size + at, cell + at, kOverrun);
      }
    }
    size += length;
    *ends++ = static_cast<std::int32_t>(size);
  }
}

class Decoder {
 public:
  Decoder(const Block& block, const Layout& layout, Input& input)
      : block_(block),
        layout_(layout),
        input_(input),
        options_(input.spec().text),
        tokens_(block) {}

  Batch Run(const SchemaPtr& schema, const ColumnNames* wanted) {
    CheckText();
    SelectRows();
    const auto& declared = input_.spec().schema;
    const bool respelled =
        !options_.null_markers.empty() || options_.decimal_comma || !options_.date_formats.empty();
    bytes_ =
        Unwrap(arrow::AllocateBuffer(static_cast<std::int64_t>(tokens_.text.size() + kOverrun)));
    // These faults show only in the cell that has them.
    if (declared || block_.marks.inner_quotes ||
        tokens_.text.size() > input_.limits()[Limit::kFieldBytes]) {
      wanted = nullptr;
    }
    arrow::FieldVector fields;
    arrow::ArrayVector columns;
    for (std::uint32_t column = 0; column < width(); ++column) {
      if (wanted != nullptr && !Contains(*wanted, layout_.names[column])) continue;
      if (wanted != nullptr) fields.push_back(schema->field(static_cast<int>(column)));
      const auto texts = Gather(column);
      if (declared) {
        columns.push_back(Typed(*texts, column, declared->fields[column]));
      } else {
        columns.push_back(respelled ? Respelled(*texts) : texts);
      }
    }
    return arrow::RecordBatch::Make(wanted != nullptr ? arrow::schema(std::move(fields)) : schema,
                                    rows(), std::move(columns));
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
    if (skipped_blank) input_.Note(kBlankLinesNote);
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
    offsets[0] = 0;
    if (count == 0 || block_.marks.inner_quotes || !short_rows_.empty()) {
      CopyCarefully(column, out, offsets);
    } else {
      const bool narrow = tokens_.Field(firsts_[0] + column).size() <= 12;
      (narrow ? CopyCells<16> : CopyCells<kOverrun>)(tokens_.text.data(),
                                                     tokens_.starts.data() + column, firsts_, out,
                                                     offsets + 1);
    }
    const auto size = static_cast<std::uint64_t>(offsets[count]);
    if (size > input_.limits()[Limit::kFieldBytes]) CheckLengths(offsets, column);
    const auto cells = arrow::SliceBuffer(bytes_, used_, offsets[count]);
    used_ += cells->size();
    return NullWhereEmpty(count, offset_buffer, cells);
  }

  void CopyCarefully(std::uint32_t column, char* out, std::int32_t* offsets) const {
    for (std::int64_t row = 0; row < rows(); ++row) {
      const std::string_view field = tokens_.Field(firsts_[row] + column);
      char* const to = out + offsets[row];
      const auto length =
          field.starts_with('"') ? Unquote(field, to) : field.copy(to, field.size());
      if (!length) throw AtCell(TextAfterQuote(), row, column);
      offsets[row + 1] = offsets[row] + static_cast<std::int32_t>(*length);
    }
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

Batch Decode(const Block& block, const Layout& layout, const SchemaPtr& schema,
             const ColumnNames* columns, Input& input) {
  return Decoder(block, layout, input).Run(schema, columns);
}

std::vector<std::string_view> SplitRows(const Block& block, const Layout& layout, Input& input) {
  const std::string_view text = block.buffer.text();
  std::vector<std::string_view> rows;
  rows.reserve(block.marks.lines);
  bool skipped_blank = false;
  std::size_t start = 0;
  for (const std::uint32_t end : LocateLineEnds(block.marks, text.size())) {
    const std::string_view record(text.data() + start, end - start);
    start = end + 1;
    if (static_cast<unsigned char>(*record.data()) <= ' ') [[unlikely]] {
      if (record.empty() && end > 0 && text.substr(end - 1, 2) == "\r\n") continue;
      if (layout.names.size() != 1 && Trim(record).empty() &&
          record.find(layout.delimiter) == std::string_view::npos) {
        skipped_blank = true;
        continue;
      }
    }
    rows.push_back(record);
  }
  if (skipped_blank) input.Note(kBlankLinesNote);
  return rows;
}

}  // namespace pipewhy::csv
