#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_nested.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/array/util.h>
#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <arrow/type_traits.h>
#include <parquet/arrow/writer.h>

#include <algorithm>

#include "model/cell.h"
#include "report/rows.h"

namespace pipewhy {
namespace {

class FileOutput final : public arrow::io::OutputStream {
 public:
  explicit FileOutput(const File& file) : file_(file) {}

  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  arrow::Result<std::int64_t> Tell() const override { return position_; }

  arrow::Status Write(const void* data, std::int64_t size) override {
    try {
      file_.Write({static_cast<const char*>(data), static_cast<std::size_t>(size)});
    } catch (const Error& error) {
      failure_ = error;
      return arrow::Status::IOError(error.what());
    }
    position_ += size;
    return arrow::Status::OK();
  }

  /// Throws the file's own error if it was the cause.
  void Require(const arrow::Status& status) const {
    if (failure_) throw Error(*failure_);
    if (status.ok() || status.IsOutOfMemory()) return Check(status);
    // Arrow's own message could quote a value.
    throw Error(Reason::kUnsupportedType, "a value cannot be written as Parquet",
                "Write .jsonl or .csv instead.");
  }

 private:
  const File& file_;
  std::int64_t position_ = 0;
  std::optional<Error> failure_;
};

bool FitsParquet(const arrow::DataType& type) {
  const auto id = type.id();
  if (arrow::is_union(id) || arrow::is_interval(id) ||
      (id == arrow::Type::STRUCT && type.num_fields() == 0))
    return false;
  if (arrow::is_decimal(id)) {
    const auto& decimal = static_cast<const arrow::DecimalType&>(type);
    return decimal.scale() >= 0 && decimal.scale() <= decimal.precision();
  }
  return std::all_of(type.fields().begin(), type.fields().end(),
                     [](auto& field) { return FitsParquet(*field->type()); });
}

/// One side of a compared column. What Parquet has no type for is written as JSON text.
struct OutputColumn {
  int side = 0;
  std::string name;
  std::shared_ptr<arrow::DataType> type;
  bool as_json = false;

  ArrayPtr From(const RowBlock& block) const {
    const Batch& batch = block.rows[side];
    ArrayPtr array = batch ? batch->GetColumnByName(name) : nullptr;
    if (!array)
      return Unwrap(arrow::MakeArrayOfNull(type, static_cast<std::int64_t>(block.size())));
    if (!as_json) return array;
    const CellReader cells(*batch, name);
    arrow::StringBuilder texts;
    for (std::int64_t row = 0; row < array->length(); ++row) {
      const Value value = cells[row];
      Check(value.kind == Value::Kind::kAbsent ? texts.AppendNull()
                                               : texts.Append(ToJsonText(value)));
    }
    return Unwrap(texts.Finish());
  }
};

std::vector<OutputColumn> OutputColumns(const DifferingRows& rows) {
  std::vector<OutputColumn> columns;
  const Sides<SchemaPtr> schemas = rows.schemas();
  for (const AlignedColumn& column : rows.columns()) {
    for (const int side : kBothSides) {
      const auto& name = column.names[side];
      if (!name) continue;
      // A side with no differing rows was not read again, and its cells are all null here.
      FieldPtr field = schemas[side]->GetFieldByName(*name);
      if (!field) field = schemas[1 - side]->GetFieldByName(column.names[1 - side].value_or(*name));
      const bool as_json = field && !FitsParquet(*field->type());
      columns.push_back({side, *name, field && !as_json ? field->type() : arrow::utf8(), as_json});
    }
  }
  return columns;
}

arrow::ArrayVector LeadingArrays(const DifferingRows& rows, const RowBlock& block) {
  arrow::StringBuilder changes;
  Sides<arrow::Int64Builder> positions;
  const auto names = std::make_shared<arrow::StringBuilder>();
  arrow::ListBuilder changed(arrow::default_memory_pool(), names);
  for (std::size_t row = 0; row < block.size(); ++row) {
    Check(changes.Append(Name(block.change)));
    for (const int side : kBothSides) {
      Check(block.rows[side]
                ? positions[side].Append(static_cast<std::int64_t>(block.positions[side][row] + 1))
                : positions[side].AppendNull());
    }
    Check(changed.Append());
    for (const auto& name : ChangedNames(rows, block, row)) Check(names->Append(name));
  }
  return {Unwrap(changes.Finish()), Unwrap(positions.older.Finish()),
          Unwrap(positions.newer.Finish()), Unwrap(changed.Finish())};
}

}  // namespace

void WriteParquetRows(const DifferingRows& rows, const File& file) {
  constexpr std::size_t kRowGroupBytes = 32 << 20;
  const auto columns = OutputColumns(rows);
  arrow::FieldVector fields{arrow::field("change", arrow::utf8()),
                            arrow::field("old_row", arrow::int64()),
                            arrow::field("new_row", arrow::int64()),
                            arrow::field("changed_columns", arrow::list(arrow::utf8()))};
  for (const auto& column : columns)
    fields.push_back(arrow::field(SideHeading(column.side, column.name), column.type));
  const SchemaPtr schema = arrow::schema(fields);

  const auto output = std::make_shared<FileOutput>(file);
  auto opened = parquet::arrow::FileWriter::Open(
      *schema, arrow::default_memory_pool(), output,
      parquet::WriterProperties::Builder().compression(arrow::Compression::ZSTD)->build(),
      parquet::ArrowWriterProperties::Builder().store_schema()->build());
  output->Require(opened.status());
  parquet::arrow::FileWriter& writer = **opened;
  std::size_t buffered = 0;
  rows.ForEach([&](const RowBlock& block) {
    arrow::ArrayVector arrays = LeadingArrays(rows, block);
    for (const auto& column : columns) arrays.push_back(column.From(block));
    const Batch batch =
        arrow::RecordBatch::Make(schema, static_cast<std::int64_t>(block.size()), arrays);
    if (buffered >= kRowGroupBytes) {
      output->Require(writer.NewBufferedRowGroup());
      buffered = 0;
    }
    output->Require(writer.WriteRecordBatch(*batch));
    buffered += BytesIn(*batch);
  });
  output->Require(writer.Close());
}

}  // namespace pipewhy
