#include <arrow/array/array_base.h>
#include <arrow/json/from_string.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <future>
#include <random>

#include "base/error.h"
#include "base/testing.h"
#include "base/text.h"
#include "fingerprint/cuda/backend.h"
#include "fingerprint/cuda/fake_device.h"
#include "fingerprint/cuda/job.h"
#include "fingerprint/primitives.h"

namespace pipewhy::cuda {
namespace {

using TypePtr = std::shared_ptr<arrow::DataType>;
using Strings = std::vector<std::string>;

TEST(CudaXxh3, EqualsTheLibraryAtEveryLength) {
  std::vector<Byte> bytes(4200);
  std::ranges::generate(bytes, std::minstd_rand(bytes.size()));
  for (const Word seed : {Word{0}, kSecondSeed}) {
    const Xxh3 hasher = HasherFor(seed);
    for (std::size_t size = 0; size + 8 < bytes.size(); ++size) {
      const Byte* start = bytes.data() + size % 8;
      ASSERT_EQ(hasher.Hash64(start, size), XXH3_64bits_withSeed(start, size, seed)) << size;
      const auto sum = Unaligned<Sum>(bytes.data() + size / 2);
      ASSERT_TRUE(hasher.Hash128(sum) == FinishRow(sum));
    }
  }
}

const std::vector<std::pair<TypePtr, Strings>>& Scalars() {
  using arrow::TimeUnit;
  const Strings texts{R"("")",
                      R"("1.50")",
                      R"("True")",
                      R"("e\u0301")",
                      '"' + std::string(70, 'x') + '"',
                      '"' + std::string(1100, 'y') + '"'};
  const Strings ticks{
      "0", "-1", "1001", "-1000000000", "9223372036854775807", "-9223372036854775808"};
  static const std::vector<std::pair<TypePtr, Strings>> kScalars{
      {arrow::null(), {"null"}},
      {arrow::boolean(), {"true", "false"}},
      {arrow::int8(), {"0", "-128"}},
      {arrow::int16(), {"1", "-32768"}},
      {arrow::int32(), {"2", "-2147483648"}},
      {arrow::int64(), ticks},
      {arrow::uint8(), {"255"}},
      {arrow::uint16(), {"65535"}},
      {arrow::uint32(), {"4294967295"}},
      {arrow::uint64(), {"1", "18446744073709551615"}},
      {arrow::float32(), {"0.1", "-0.0", "NaN", "Inf", "1e-45"}},
      {arrow::float64(), {"0.1", "100", "-0.0", "NaN", "-Inf", "5e-324"}},
      {arrow::decimal128(20, 2), {R"("0.00")", R"("-1.50")"}},
      {arrow::date32(), {"0", "-1"}},
      {arrow::time32(TimeUnit::MILLI), {"0", "1"}},
      {arrow::timestamp(TimeUnit::SECOND), ticks},
      {arrow::timestamp(TimeUnit::MILLI, "UTC"), ticks},
      {arrow::timestamp(TimeUnit::MICRO), ticks},
      {arrow::timestamp(TimeUnit::NANO, "+01:00"), ticks},
      {arrow::binary(), texts},
      {arrow::utf8(), texts}};
  return kScalars;
}

FieldPtr AnyField(const std::string& name, int depth = 0) {
  if (depth == 0 && Pick(10) == 0) return JsonField(name);
  switch (Pick(depth < 3 ? 10 : 6)) {
    case 6:
      return arrow::field(name, arrow::list(AnyField("item", depth + 1)));
    case 7:
      return arrow::field(name,
                          arrow::struct_({AnyField("1.0", depth + 1), AnyField("b", depth + 1)}));
    case 8:
      return arrow::field(name, arrow::map(arrow::utf8(), AnyField("value", depth + 1)));
    case 9:
      return OptionalField(AnyField(name, depth + 1));
    default:
      return arrow::field(name, Scalars()[Pick(static_cast<int>(Scalars().size()))].first);
  }
}

/// As JSON.
std::string AnyValue(const arrow::Field& field) {
  if (Pick(6) == 0) return "null";
  if (EncodingOf(field) == Encoding::kJson) return Pick(2) == 0 ? R"("1.0")" : R"("[null]")";
  const arrow::DataType& type = *field.type();
  for (const auto& [scalar, values] : Scalars()) {
    if (scalar->Equals(type)) return values[Pick(static_cast<int>(values.size()))];
  }
  Strings items;
  if (type.id() == arrow::Type::STRUCT) {
    for (const FieldPtr& member : type.fields()) items.push_back(AnyValue(*member));
  }
  for (int count = type.id() == arrow::Type::STRUCT ? 0 : Pick(4); count > 0; --count) {
    const arrow::Field& item = *type.field(0);
    items.push_back(type.id() == arrow::Type::LIST ? AnyValue(item)
                                                   : "[\"" + std::to_string(count) + "\"," +
                                                         AnyValue(*item.type()->field(1)) + "]");
  }
  return "[" + Join(items) + "]";
}

void ExpectEqualToReference(const Backend& backend) {
  ExpectProperty([&] {
    const int rows = Pick(5) == 0 ? Pick(150) : Pick(20);
    HashPlan plan{.profile = Pick(3) == 0 ? Profile::kLogical : Profile::kStrict};
    if (Pick(4) == 0) plan.rules["0"] = {"label", Profile::kLogical, Pick(2) == 0};
    if (Pick(8) == 0) plan.key.emplace_back("lacking");
    arrow::FieldVector fields(Pick(5));
    arrow::ArrayVector arrays;
    for (FieldPtr& field : fields) {
      field = AnyField(std::to_string(arrays.size()));
      Strings cells(rows);
      for (std::string& cell : cells) cell = AnyValue(*field);
      arrays.push_back(
          Unwrap(arrow::json::ArrayFromJSONString(field->type(), "[" + Join(cells) + "]")));
      if (Pick(3) == 0) plan.key.push_back(field->name());
    }
    const Batch batch =
        arrow::RecordBatch::Make(arrow::schema(fields), rows, arrays)->Slice(Pick(rows + 1));
    RC_LOG() << batch->schema()->ToString(true) << batch->ToString();
    RC_ASSERT(backend.Hash(*batch, plan) == ReferenceBackend().Hash(*batch, plan));
  });
}

/// Distinct integers, so that rows out of order would show.
Batch Counting(std::int64_t first, std::size_t rows) {
  Strings cells;
  for (std::size_t i = 0; i < rows; ++i) cells.push_back(std::to_string(first + i));
  const auto array =
      Unwrap(arrow::json::ArrayFromJSONString(arrow::int64(), "[" + Join(cells) + "]"));
  return arrow::RecordBatch::Make(arrow::schema({{"n", arrow::int64()}}), array->length(), {array});
}

void ExpectThreadsToShare(const Backend& backend, std::size_t rows) {
  std::vector<std::future<bool>> agreements;
  for (const int thread : {0, 1, 2, 3}) {
    agreements.push_back(std::async(std::launch::async, [&, thread] {
      const Batch batch = Counting(thread, rows << thread);
      const HashedBatch expected = ReferenceBackend().Hash(*batch, {.key = {"n"}});
      bool agrees = true;
      for (int round = 0; round < 5; ++round)
        agrees &= backend.Hash(*batch, {.key = {"n"}}) == expected;
      return agrees;
    }));
  }
  for (auto& agrees : agreements) EXPECT_TRUE(agrees.get());
}

TEST(CudaOnTheHost, EqualsTheReferenceForAnyTypesAndSlices) {
  for (const std::size_t slice_bytes : {1 << 10, 1 << 20}) {
    ExpectEqualToReference(*BackendOn(std::make_shared<FakeDevice>(), slice_bytes));
  }
}

TEST(CudaOnTheHost, ThreadsShareIt) {
  ExpectThreadsToShare(*BackendOn(std::make_shared<FakeDevice>(), 1 << 10), 300);
}

TEST(CudaOnTheHost, SlicesOverlapAndBuffersAreKept) {
  const auto device = std::make_shared<FakeDevice>();
  const auto backend = BackendOn(device, 4 << 10);
  const Batch batch = Counting(0, 5000);
  backend->Hash(*batch, {});
  device->allocations = device->most_busy_streams = 0;
  backend->Hash(*batch, {});
  EXPECT_EQ(device->most_busy_streams, 2);
  EXPECT_EQ(device->busy_streams, 0);
  EXPECT_EQ(device->allocations, 0);
}

TEST(CudaOnTheHost, AWrongBitFromAnyKernelDisqualifiesTheDevice) {
  for (int op = 0; op <= static_cast<int>(Op::kColumnSums); ++op) {
    const auto device = std::make_shared<FakeDevice>();
    device->faulty_op = op;
    EXPECT_THROW(BackendOn(device), Error) << op;
  }
}

TEST(CudaOnTheHost, AFailureOfAnyCallIsAnErrorAndSpoilsNoLaterBatch) {
  const auto device = std::make_shared<FakeDevice>();
  const auto backend = BackendOn(device, 1 << 10);
  const Batch batch = Counting(0, 300);
  const HashedBatch expected = ReferenceBackend().Hash(*batch, {});
  int failures = 0;
  for (bool failed = true; failed; ++failures) {
    device->calls_until_failure = failures;
    try {
      EXPECT_TRUE(backend->Hash(*batch, {}) == expected);
      failed = false;
    } catch (const Error& error) {
      EXPECT_EQ(error.reason(), Reason::kBackendUnavailable);
    }
    EXPECT_EQ(device->busy_streams, 0);
  }
  EXPECT_GT(failures, 20);
}

TEST(CudaOnAGpu, EqualsTheReference) {
  try {
    CudaBackend();
  } catch (const Error& error) {
    // A device that is there and fails its qualification fails this test.
    if (std::string_view(error.what()).starts_with("the CUDA device")) throw;
    GTEST_SKIP() << error.what();
  }
  ExpectEqualToReference(CudaBackend());
  ExpectThreadsToShare(CudaBackend(), 50'000);
}

}  // namespace
}  // namespace pipewhy::cuda
