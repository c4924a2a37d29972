#include <arrow/array/array_base.h>
#include <arrow/json/from_string.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "fingerprint/cuda/backend.h"

namespace pipewhy::cuda {
namespace {

using Strings = std::vector<std::string>;
using Columns = std::vector<std::pair<FieldPtr, Strings>>;  // With values as JSON.

/// A column's values repeat if it has fewer than `rows`.
Batch MakeBatch(const Columns& columns, std::size_t rows) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const auto& [field, values] : columns) {
    Strings cells;
    for (std::size_t row = 0; row < rows; ++row) cells.push_back(values[row % values.size()]);
    fields.push_back(field);
    arrays.push_back(
        Unwrap(arrow::json::ArrayFromJSONString(field->type(), "[" + Join(cells) + "]")));
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), static_cast<std::int64_t>(rows), arrays);
}

struct Vector {
  Columns columns;
  Profile profile;
  std::string_view fingerprint;
};

/// Those of docs/fingerprint.md. Where a type holds a value exactly, the device hashes it as such.
std::vector<Vector> SpecifiedVectors() {
  const auto json = [](const char* name, Strings cells) {
    for (std::string& cell : cells) cell = QuoteJson(cell);
    return std::pair(JsonField(name), cells);
  };
  const auto integer = arrow::field("a", arrow::int64());
  const auto nested = json("a", {R"([1,null,{"b":"","c":null}])"});
  const Columns::value_type null{arrow::field("b", arrow::int8()), {"null"}};
  using enum Profile;
  return {
      {{}, kStrict, "000000000000000000000000000000000000000000000000"},
      {{{integer, {"1"}}}, kStrict, "000000000000000130250fb496212eebde543c506e138382"},
      {{{integer, {"1", "1"}}}, kStrict, "0000000000000002604a1f692c425dd7bca878a0dc270704"},
      {{json("a", {"1.0"})}, kStrict, "000000000000000186405bceadc50a2907c7dcf2d19221ba"},
      {{json("a", {"1.0"}), null}, kLogical, "000000000000000130250fb496212eebde543c506e138382"},
      {{json("a", {"-0.0"}),
        null,
        {arrow::field("c", arrow::utf8()), {R"("\u00e9")"}},
        {arrow::field("d", arrow::boolean()), {"true"}}},
       kStrict,
       "0000000000000001b2d2d24fa403fd1054c523bfa22abcac"},
      {{json("a", {"-120e-4", "1000000000000000000000", "0.1234567890123456789"})},
       kStrict,
       "000000000000000316b40e31cc756322561ce999e3c2b014"},
      {{nested}, kStrict, "00000000000000015dbc15c38f8e8e2b239634e4d16d1712"},
      {{nested}, kLogical, "000000000000000129ab171ae51a47f398bf03bf8caeb08c"}};
}

/// Every kernel with its edge cases, and text on both sides of each length where XXH3 changes.
Batch KernelCases() {
  Strings texts{"null"};
  for (const int size :
       {0, 1, 3, 4, 8, 9, 16, 17, 32, 33, 96, 128, 129, 240, 241, 1024, 1025, 2500}) {
    std::string text;
    for (int i = 0; i < size; ++i) text += static_cast<char>('a' + (i * i + size) % 23);
    texts.push_back(QuoteJson(text));
  }
  Columns columns;
  const auto add = [&](const std::shared_ptr<arrow::DataType>& type, const Strings& values) {
    columns.emplace_back(arrow::field(std::to_string(columns.size()), type), values);
  };
  add(arrow::utf8(), texts);
  add(arrow::list(arrow::int16()), {"[]", "[-1,null,2]", "null", "[3]"});
  add(arrow::boolean(), {"true", "false", "null"});
  add(arrow::int8(), {"-128", "127"});
  add(arrow::int64(), {"-9223372036854775808", "null", "9007199254740993"});
  add(arrow::date32(), {"-1", "20000"});
  add(arrow::uint8(), {"255"});
  add(arrow::uint16(), {"65535"});
  add(arrow::uint32(), {"4294967295"});
  add(arrow::float32(), {"0.1", "-0.0", "NaN", "-Inf", "1e-45"});
  add(arrow::float64(), {"0.1", "-0.0", "NaN", "Inf", "5e-324"});
  add(arrow::timestamp(arrow::TimeUnit::MILLI), {"-1", "0", "1001", "-1000"});
  add(arrow::timestamp(arrow::TimeUnit::NANO, "UTC"), {"-9223372036854775807", "1"});
  add(arrow::map(arrow::binary(), arrow::struct_({arrow::field("x", arrow::int32())})),
      {"[]", R"([["k",[1]],["l",null]])", "null"});
  return MakeBatch(columns, 150)->Slice(3);  // More than a block of threads, from within a byte.
}

void Require(bool agrees) {
  if (agrees) return;
  throw Error(Reason::kBackendUnavailable, "the CUDA device does not reproduce the test vectors",
              "It was not used. Use --backend cpu, and please report the device and its driver.");
}

}  // namespace

std::map<std::string, std::string> Qualify(const Backend& backend) {
  const auto vectors = SpecifiedVectors();
  for (const auto& [columns, profile, fingerprint] : vectors) {
    const Batch batch = MakeBatch(columns, columns.empty() ? 0 : columns[0].second.size());
    Require(backend.Hash(*batch, {.profile = profile}).digest.Fingerprint() == fingerprint);
  }
  const Batch cases = KernelCases();
  for (const HashPlan& plan :
       {HashPlan{.key = {"0", "1"}}, HashPlan{.profile = Profile::kLogical}}) {
    Require(backend.Hash(*cases, plan) == ReferenceBackend().Hash(*cases, plan));
  }
  return {{"test_vectors", fmt::format("{0} of {0} reproduced", vectors.size())},
          {"kernel_cases", "equal to reference"}};
}

}  // namespace pipewhy::cuda
