#include "fingerprint/backend.h"

#include <arrow/array/array_base.h>
#include <arrow/json/from_string.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <numeric>
#include <random>

#include "base/pipeline.h"
#include "base/testing.h"
#include "base/text.h"
#include "fingerprint/words.h"

namespace pipewhy {
namespace {

using Strings = std::vector<std::string>;

/// A type, and values of it as JSON that all differ under both profiles.
struct Domain {
  FieldPtr field;
  Strings values;
};

const std::vector<Domain>& Domains() {
  const auto of = [](const std::shared_ptr<arrow::DataType>& type) {
    return arrow::field("", type);
  };
  const auto pair =
      arrow::struct_({arrow::field("1.0", arrow::int8()), arrow::field("b", arrow::utf8())});
  static const std::vector<Domain> kDomains{
      {of(arrow::boolean()), {"null", "true", "false"}},
      {of(arrow::int16()), {"null", "0", "-1", "32767"}},
      {of(arrow::int64()),
       {"null", "0", "9007199254740992", "9007199254740993", "-9223372036854775808"}},
      {of(arrow::uint64()), {"null", "1", "9223372036854775808", "18446744073709551615"}},
      {of(arrow::float32()), {"null", "0.1", "-0.0", "NaN", "Inf", "3e38"}},
      {of(arrow::float64()), {"null", "0.1", "100", "-0.0", "NaN", "-Inf", "1e19", "5e-324"}},
      {of(arrow::decimal128(38, 2)),
       {"null", R"("0.00")", R"("-1.50")", R"("100.00")", R"("9999999999999999.99")",
        R"("10000000000000000.00")", R"("123456789012345678901234567890.10")"}},
      {of(arrow::date32()), {"null", "0", "-1"}},
      {of(arrow::time32(arrow::TimeUnit::MILLI)), {"null", "0", "1"}},
      {of(arrow::timestamp(arrow::TimeUnit::MILLI)), {"null", "0", "-1", "1001"}},
      {of(arrow::timestamp(arrow::TimeUnit::NANO, "UTC")),
       {"null", "0", "-1", "9223372036854775807"}},
      {of(arrow::binary()), {"null", R"("")", R"("1")", R"("1.0")"}},
      {of(arrow::utf8()),
       {"null", R"("")", R"("a")", R"("1.50")", R"("007")", R"("True")", R"("e\u0301")",
        R"("2024-01-02")", R"("seventeen letters")", '"' + std::string(300, 'x') + '"'}},
      {JsonField(""),
       {"null", R"("1")", R"("2.0")", R"("\"a\"")", R"("\"\\n\"")", R"("[null]")", R"("{\"a\":1}")",
        R"("NaN")"}},
      {EncodedField("", Encoding::kDecimal, "decimal"), {"null", R"("1")", R"("1e400")"}},
      {OptionalField(of(arrow::int8())), {"null", "[1]", "[2]"}},
      {of(arrow::list(arrow::list(arrow::int8()))),
       {"null", "[]", "[null]", "[[]]", "[[1],[2]]", "[[1,2]]", "[[2,1]]"}},
      {of(pair), {"null", R"([1,null])", R"([null,"1"])", R"([1,"1"])", "[null,null]"}},
      {of(arrow::map(arrow::utf8(), pair)),
       {"null", "[]", R"([["k",[1,"a"]]])", R"([["k",[1,"a"]],["l",[2,"b"]]])",
        R"([["l",[1,"a"]],["k",[2,"b"]]])"}},
      {of(arrow::dense_union({of(arrow::int8()), of(arrow::utf8())})),
       {"[0,1]", R"([1,"a"])", "[0,null]"}},
  };
  return kDomains;
}

/// For each column, its domain and the index of each cell's value.
struct Table {
  std::vector<std::pair<const Domain*, std::vector<int>>> columns;
  HashPlan plan;

  static Table Generate() {
    Table table{.plan = {.profile = PickFrom<Profile>({Profile::kStrict, Profile::kLogical})}};
    const int rows = 1 + Pick(40);
    for (int column = Pick(4); column >= 0; --column) {
      const Domain& domain = Domains()[Pick(static_cast<int>(Domains().size()))];
      auto& cells = table.columns.emplace_back(&domain, rows).second;
      for (int& cell : cells) cell = Pick(static_cast<int>(domain.values.size()));
      if (Pick(3) == 0) table.plan.key.push_back(std::to_string(table.columns.size() - 1));
    }
    return table;
  }

  Batch ToBatch() const {
    arrow::FieldVector fields;
    arrow::ArrayVector arrays;
    for (const auto& [domain, cells] : columns) {
      Strings values;
      for (const int cell : cells) values.push_back(domain->values[cell]);
      fields.push_back(domain->field->WithName(std::to_string(fields.size())));
      arrays.push_back(Unwrap(
          arrow::json::ArrayFromJSONString(domain->field->type(), "[" + Join(values) + "]")));
    }
    return arrow::RecordBatch::Make(arrow::schema(fields), arrays[0]->length(), arrays);
  }

  Digest Hash() const { return ReferenceBackend().Hash(*ToBatch(), plan).digest; }
};

TEST(Fingerprint, BackendsAgreeOnEveryHash) {
  ExpectProperty([] {
    Table table = Table::Generate();
    if (Pick(2) == 0) table.plan.rules["0"] = {"label", Profile::kLogical, Pick(2) == 0};
    const Batch whole = table.ToBatch();
    const Batch batch = whole->Slice(Pick(static_cast<int>(whole->num_rows())));
    RC_ASSERT(CpuBackend().Hash(*batch, table.plan) == ReferenceBackend().Hash(*batch, table.plan));
  });
}

TEST(Fingerprint, BatchSizeThreadsAndBackendDoNotMatter) {
  ExpectProperty([] {
    const Table table = Table::Generate();
    const Batch batch = table.ToBatch();
    const Backend& backend = Pick(2) == 0 ? CpuBackend() : ReferenceBackend();
    const int size = 1 + Pick(10);
    Digest digest;
    std::int64_t next = 0;
    RunPipeline(1 + Pick(4), [&]() -> Task {
      if (next >= batch->num_rows()) return {};
      return [&, slice = batch->Slice(std::exchange(next, next + size), size)](const Yield& yield) {
        yield({[&digest, part = backend.Hash(*slice, table.plan).digest] { digest.Append(part); }});
      };
    });
    RC_ASSERT(digest == table.Hash());
  });
}

TEST(Fingerprint, AnyPartitionInAnyOrderOfRowsAndColumnsAddsUpToTheWhole) {
  ExpectProperty([] {
    const Table table = Table::Generate();
    const Batch batch = table.ToBatch();
    std::mt19937 random(Pick(1000));
    std::vector<std::vector<std::int64_t>> parts(1 + Pick(4));
    for (std::int64_t row = 0; row < batch->num_rows(); ++row)
      parts[random() % parts.size()].push_back(row);
    std::vector<int> columns(batch->num_columns());
    std::iota(columns.begin(), columns.end(), 0);
    Digest digest;
    for (auto& rows : parts) {
      std::shuffle(rows.begin(), rows.end(), random);
      std::shuffle(columns.begin(), columns.end(), random);
      digest.Append(CpuBackend()
                        .Hash(*Unwrap(TakeRows(batch, rows)->SelectColumns(columns)), table.plan)
                        .digest);
    }
    const Digest whole = table.Hash();
    RC_ASSERT(digest.Fingerprint() == whole.Fingerprint());
    RC_ASSERT(digest.columns == whole.columns);
  });
}

TEST(Fingerprint, AChangedCellChangesTheFingerprintItsColumnAndItsWords) {
  ExpectProperty([] {
    const Table table = Table::Generate();
    Table changed = table;
    const int column = Pick(static_cast<int>(table.columns.size()));
    auto& [domain, cells] = changed.columns[column];
    const int choices = static_cast<int>(domain->values.size());
    int& cell = cells[Pick(static_cast<int>(cells.size()))];
    cell = (cell + 1 + Pick(choices - 1)) % choices;
    const Digest before = table.Hash();
    const Digest after = changed.Hash();
    RC_ASSERT(before.Fingerprint() != after.Fingerprint());
    RC_ASSERT(before.OfColumn(std::to_string(column)) != after.OfColumn(std::to_string(column)));
    RC_ASSERT(EncodeWords(*table.ToBatch(), table.plan.profile).words !=
              EncodeWords(*changed.ToBatch(), table.plan.profile).words);
  });
}

TEST(Fingerprint, ACopiedRowChangesTheSumAndASwapOfUnequalRowsOnlyTheOrderedHash) {
  ExpectProperty([] {
    const Table table = Table::Generate();
    const Digest before = table.Hash();
    const int first = Pick(static_cast<int>(before.rows));
    const int second = Pick(static_cast<int>(before.rows));
    Table longer = table;
    for (auto& [domain, cells] : longer.columns) cells.insert(cells.end(), 2, cells[first]);
    RC_ASSERT(longer.Hash().sum != before.sum);

    Table swapped = table;
    for (auto& [domain, cells] : swapped.columns) std::swap(cells[first], cells[second]);
    RC_ASSERT(swapped.Hash().sum == before.sum);
    RC_ASSERT((swapped.Hash().ordered == before.ordered) == (swapped.columns == table.columns));
  });
}

Batch FromJson(const Strings& records) {
  Strings cells;
  for (const auto& record : records) cells.push_back(QuoteJson(record));
  const auto array =
      Unwrap(arrow::json::ArrayFromJSONString(arrow::utf8(), "[" + Join(cells) + "]"));
  return arrow::RecordBatch::Make(arrow::schema({JsonField("v")}), array->length(), {array});
}

TEST(Words, MatchTheVectorsOfTheSpecification) {
  using Words = std::vector<std::uint64_t>;
  const Batch batch = FromJson({"-2", "1.50", R"("abcdefghi")", R"({"b":[true],"a":null})"});
  const EncodedRecords strict = EncodeWords(*batch, Profile::kStrict);
  EXPECT_EQ(strict.offsets, (Words{0, 3, 7, 11}));
  EXPECT_EQ(strict.words, (Words{1,
                                 0x803,
                                 0xfffffffffffffffe,  //
                                 1,
                                 0x1005,
                                 15,
                                 0xffffffffffffffff,  //
                                 1,
                                 0x90a,
                                 0x6867666564636261,
                                 0x69,  //
                                 1,
                                 0x213,
                                 0x10a,
                                 0x61,
                                 0x1,
                                 0x10a,
                                 0x62,
                                 0x112,
                                 0x802,
                                 1}));
  EXPECT_EQ(EncodeWords(*batch->Slice(3), Profile::kLogical).words,
            (Words{1, 0x113, 0x10a, 0x62, 0x112, 0x802, 1}));
}

TEST(Words, BoundABatch) {
  Limits limits;
  limits.Set(Limit::kBatchWords, 6);
  limits.Set(Limit::kBatchRecords, 2);
  std::vector<std::int64_t> sizes;
  for (const Batch& slice : SliceToLimits(FromJson({"1", "1.5", "null", "null", "null", "null"}),
                                          Profile::kStrict, limits)) {
    sizes.push_back(slice->num_rows());
  }
  EXPECT_EQ(sizes, (std::vector<std::int64_t>{1, 2, 2, 1}));
  EXPECT_THROW(SliceToLimits(FromJson({"[1,2,3]"}), Profile::kStrict, limits), Error);
}

}  // namespace
}  // namespace pipewhy
