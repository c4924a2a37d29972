#include "fingerprint/words.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <cstring>

#include "fingerprint/canonical.h"
#include "model/cell.h"

namespace pipewhy {
namespace {

using Words = std::vector<std::uint64_t>;

std::uint64_t Header(Tag tag, std::size_t length) {
  return length << 8 | static_cast<std::uint64_t>(tag);
}

void Append(const Value& value, Canonicalizer& canonical, Words& words) {
  if (value.kind == Value::Kind::kList) {
    words.push_back(Header(Tag::kList, value.items.size()));
    for (const Value& item : value.items) Append(item, canonical, words);
  } else if (value.kind == Value::Kind::kMap) {
    std::vector<Words> entries;
    for (std::size_t i = 0; i < value.items.size(); i += 2) {
      const Value& item = value.items[i + 1];
      if (item.missing() && canonical.Of(item).tag == Tag::kAbsent) continue;
      Append(value.items[i], canonical, entries.emplace_back());
      Append(item, canonical, entries.back());
    }
    std::sort(entries.begin(), entries.end());
    words.push_back(Header(Tag::kMap, entries.size()));
    for (const Words& entry : entries) words.insert(words.end(), entry.begin(), entry.end());
  } else {
    const auto [tag, payload] = canonical.Of(value);
    words.push_back(Header(tag, payload.size()));
    const std::size_t start = words.size();
    words.resize(start + (payload.size() + 7) / 8);
    if (!payload.empty()) std::memcpy(&words[start], payload.data(), payload.size());
  }
}

}  // namespace

EncodedRecords EncodeWords(const arrow::RecordBatch& batch, Profile profile) {
  std::vector<CellReader> columns;
  for (const auto& name : batch.schema()->field_names()) columns.emplace_back(batch, name);
  Canonicalizer canonical(profile);
  EncodedRecords encoded;
  for (std::int64_t row = 0; row < batch.num_rows(); ++row) {
    encoded.offsets.push_back(encoded.words.size());
    encoded.words.push_back(columns.size());
    for (const CellReader& column : columns) Append(column[row], canonical, encoded.words);
  }
  return encoded;
}

std::vector<Batch> SliceToLimits(const Batch& batch, Profile profile, const Limits& limits) {
  const auto rows = static_cast<std::uint64_t>(batch->num_rows());
  const std::uint64_t most_rows = limits[Limit::kBatchRecords];
  const std::uint64_t most_words = limits[Limit::kBatchWords];
  if (rows <= most_rows && most_words == kUnlimited) return {batch};

  Words starts(rows + 1);
  if (most_words != kUnlimited) {
    EncodedRecords encoded = EncodeWords(*batch, profile);
    starts = std::move(encoded.offsets);
    starts.push_back(encoded.words.size());
  }
  std::vector<Batch> slices;
  for (std::uint64_t first = 0, end = 0; first < rows; first = end) {
    while (end < rows && end - first < most_rows && starts[end + 1] - starts[first] <= most_words) {
      ++end;
    }
    if (end == first) throw limits.Exceeded(Limit::kBatchWords, "a single record");
    slices.push_back(
        batch->Slice(static_cast<std::int64_t>(first), static_cast<std::int64_t>(end - first)));
  }
  return slices;
}

}  // namespace pipewhy
