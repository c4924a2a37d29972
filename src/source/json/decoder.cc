#include "source/json/decoder.h"

#include <arrow/array/builder_binary.h>
#include <arrow/record_batch.h>
#include <fmt/core.h>

#include <unordered_map>

#include "model/cell.h"
#include "source/declared_column.h"
#include "source/json/record_parser.h"
#include "source/json/scanner.h"

namespace pipewhy::json {
namespace {

class BatchBuilder : public RecordSink {
 public:
  virtual void EndRecord() = 0;
  virtual bool full() const = 0;
  virtual Batch Finish() = 0;
};

/// Makes a `json` column for each key that it meets.
class OpenBuilder final : public BatchBuilder {
 public:
  explicit OpenBuilder(const Limits& limits) : limits_(limits) {}

  void Member(std::string_view key, std::string_view json) override {
    // Records mostly repeat the keys of the one before, in order.
    if (next_ == columns_.size() || columns_[next_]->name != key) next_ = Find(key);
    arrow::StringBuilder& cells = columns_[next_++]->cells;
    if (cells.length() > rows_) throw DuplicateKey();
    if (cells.length() < rows_) Check(cells.AppendNulls(rows_ - cells.length()));
    Check(cells.Append(json));
  }

  void EndRecord() override {
    ++rows_;
    next_ = 0;
  }

  /// Where most keys are rare, absent cells would otherwise outgrow the text by far.
  bool full() const override { return rows_ * columns_.size() > (std::size_t{1} << 21); }

  Batch Finish() override {
    arrow::FieldVector fields;
    arrow::ArrayVector arrays;
    for (const auto& column : columns_) {
      Check(column->cells.AppendNulls(rows_ - column->cells.length()));
      fields.push_back(JsonField(column->name));
      arrays.push_back(Unwrap(column->cells.Finish()));
    }
    return arrow::RecordBatch::Make(arrow::schema(std::move(fields)), rows_, std::move(arrays));
  }

 private:
  struct Cells {
    std::string name;
    arrow::StringBuilder cells;
  };

  std::size_t Find(std::string_view key) {
    if (const auto known = index_.find(key); known != index_.end()) return known->second;
    limits_.Check(Limit::kFieldCount, columns_.size() + 1, "the number of columns");
    columns_.push_back(std::make_unique<Cells>());
    columns_.back()->name = key;
    return index_[columns_.back()->name] = columns_.size() - 1;
  }

  const Limits& limits_;
  std::vector<std::unique_ptr<Cells>> columns_;
  std::unordered_map<std::string_view, std::size_t> index_;
  std::size_t next_ = 0;
  std::int64_t rows_ = 0;
};

class DeclaredBuilder final : public BatchBuilder {
 public:
  explicit DeclaredBuilder(const DeclaredSchema& schema) : schema_(schema) {
    for (const DeclaredField& field : schema.fields) {
      index_[field.name] = columns_.size();
      columns_.emplace_back(field);
    }
  }

  void Member(std::string_view key, std::string_view json) override {
    const auto known = index_.find(key);
    if (known == index_.end()) throw Error(Reason::kSchemaMismatch, "the field is not declared");
    DeclaredColumn& column = columns_[known->second];
    if (column.length() > rows_) throw DuplicateKey();
    if (json == "null") return column.AppendNull();
    const DeclaredType type = schema_.fields[known->second].type;
    const bool string = json.starts_with('"');
    if (string != (type == DeclaredType::kText || type >= DeclaredType::kTimestamp)) {
      throw Error(Reason::kInvalidValue,
                  fmt::format("a {} must {}be a JSON string", Name(type), string ? "not " : ""));
    }
    string ? column.Append(JsonCellValue(json).text) : column.Append(json);
  }

  void EndRecord() override {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      try {
        if (columns_[i].length() == rows_) columns_[i].AppendAbsent();
      } catch (const Error& error) {
        throw error.At(fmt::format("column '{}'", schema_.fields[i].name));
      }
    }
    ++rows_;
  }

  bool full() const override { return rows_ == kBatchRows; }

  Batch Finish() override {
    arrow::ArrayVector arrays;
    for (DeclaredColumn& column : columns_) arrays.push_back(column.Finish());
    return arrow::RecordBatch::Make(ArrowSchemaOf(schema_), rows_, std::move(arrays));
  }

 private:
  const DeclaredSchema& schema_;
  std::vector<DeclaredColumn> columns_;
  std::unordered_map<std::string_view, std::size_t> index_;
  std::int64_t rows_ = 0;
};

std::string Where(const Block& block, std::size_t index) {
  const std::string_view text = block.buffer.text();
  const auto line =
      block.first_line +
      CountByte(text.substr(0, block.records[index].data() - text.data()), block.line_end);
  if (block.first_record == 0) return fmt::format("line {}", line);
  return fmt::format("record {} (from line {})", block.first_record + index, line);
}

void Decode(const Block& block, Input& input, const Emit& emit) {
  RecordParser parser(input);
  for (std::size_t next = 0; next < block.records.size();) {
    std::unique_ptr<BatchBuilder> builder;
    if (const auto& declared = input.spec().schema) {
      builder = std::make_unique<DeclaredBuilder>(*declared);
    } else {
      builder = std::make_unique<OpenBuilder>(input.limits());
    }
    try {
      for (; next < block.records.size() && !builder->full(); ++next) {
        parser.Parse(block.records[next], *builder);
        builder->EndRecord();
      }
    } catch (const Error& error) {
      throw error.At(Where(block, next));
    }
    emit(builder->Finish());
  }
}

}  // namespace

SchemaPtr BlockReader::schema() const {
  const auto& declared = input_.spec().schema;
  return declared ? ArrowSchemaOf(*declared) : nullptr;
}

Chunk BlockReader::NextChunk() {
  Block block;
  if (!Cut(block)) return {};
  return [this, block = std::move(block)](const Emit& emit) { Decode(block, input_, emit); };
}

void BlockReader::CheckLength(Limit limit, std::size_t size, std::uint64_t line) const {
  if (size <= std::min(input_.limits()[limit], kLongestRecord)) return;
  const Error error = size > input_.limits()[limit]
                          ? input_.limits().Exceeded(limit, "the record")
                          : Error(Reason::kLimitExceeded, "the record is too long to hold");
  throw error.At(fmt::format("line {}", line));
}

}  // namespace pipewhy::json
