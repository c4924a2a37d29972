#include "source/csv/reader.h"

#include <arrow/type.h>

#include <algorithm>

#include "source/csv/decoder.h"
#include "source/declared_column.h"

namespace pipewhy {
namespace {

class CsvReader final : public Reader {
 public:
  explicit CsvReader(Input& input)
      : input_(input),
        layout_(csv::ReadLayout(input)),
        cutter_(input.text(), layout_.delimiter, input.limits(), layout_.first_line) {
    arrow::FieldVector fields;
    for (const auto& name : layout_.names) fields.push_back(arrow::field(name, arrow::utf8()));
    const auto& declared = input.spec().schema;
    schema_ = declared ? ArrowSchemaOf(*declared) : arrow::schema(std::move(fields));
  }

  SchemaPtr schema() const override { return schema_; }

  Chunk NextChunk() override {
    // Small enough to stay in the cache from read to hash, yet with enough rows for each column to
    // be worth its set-up.
    const auto bytes = std::clamp<std::size_t>(layout_.names.size() * 4096, 128 << 10, 8 << 20);
    auto block = cutter_.Next(bytes);
    if (!block) return {};
    return [this, block = *std::move(block)](const Emit& emit) {
      emit(csv::Decode(block, layout_, schema_, input_));
    };
  }

 private:
  Input& input_;
  csv::Layout layout_;
  csv::Cutter cutter_;
  SchemaPtr schema_;
};

}  // namespace

std::unique_ptr<Reader> OpenCsv(Input& input) { return std::make_unique<CsvReader>(input); }

}  // namespace pipewhy
