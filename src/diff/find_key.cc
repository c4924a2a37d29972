#include "diff/find_key.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <algorithm>

#include "base/text.h"
#include "diff/join.h"
#include "fingerprint/backend.h"

namespace pipewhy {
namespace {

bool MayBeKey(const Batch& batch, const std::string& name, Profile profile) {
  if (!batch) return true;
  const int index = batch->schema()->GetFieldIndex(name);
  if (index < 0) return false;
  const arrow::Field& field = *batch->schema()->field(index);
  if (arrow::is_nested(field.type()->id()) && EncodingOf(field) != Encoding::kOptional)
    return false;
  const auto logical = HashCells(field, batch->column(index), Profile::kLogical);
  if (std::ranges::count(logical, 0) > 0) return false;  // Null or absent.
  auto hashes = HashCells(field, batch->column(index), profile);
  std::sort(hashes.begin(), hashes.end());
  return std::adjacent_find(hashes.begin(), hashes.end()) == hashes.end();
}

bool IsKey(const Sides<Operand>& operands, ColumnPair pair, const DiffOptions& options) {
  pair.key = true;
  const Alignment alone{.pairs = {pair}};
  RowJoin join(true, options.memory_limit, 0);
  const auto read = HashInto(join, operands, {alone.PlanFor(0), alone.PlanFor(1)}).tables;
  const Matching matching =
      join.Finish(options.threads, {read.older.digest.rows, read.newer.digest.rows});
  const auto [older, newer] = matching.rows;
  const bool pairs_some = matching.unpaired_count.older < older || older == 0 || newer == 0;
  return matching.duplicates.older.keys == 0 && matching.duplicates.newer.keys == 0 && pairs_some;
}

}  // namespace

bool IsNamedLikeKey(const std::string& name) {
  const std::string lower = LowerAscii(Trim(name));
  const std::string last = lower.substr(lower.find_last_of("_-. ") + 1);
  return Contains({"id", "key", "pk", "uuid", "guid", "code", "sku"}, last) ||
         name.ends_with("Id") || name.ends_with("ID");
}

std::optional<std::string> FindKey(const Sides<Operand>& operands, const Alignment& alignment,
                                   const DiffOptions& options) {
  if (alignment.pairs.size() < 2) return std::nullopt;  // No cell would be left to change.
  Sides<Batch> first;
  for (const int side : kBothSides) operands[side].table->Preview(&first[side]);
  std::vector<ColumnPair> candidates = alignment.pairs;
  std::erase_if(candidates, [&](const ColumnPair& pair) {
    return !MayBeKey(first.older, pair.names.older, pair.profile) ||
           !MayBeKey(first.newer, pair.names.newer, pair.profile);
  });
  std::stable_partition(candidates.begin(), candidates.end(),
                        [](const ColumnPair& pair) { return IsNamedLikeKey(pair.names.newer); });
  // A mere suggestion is not worth many reads.
  constexpr std::size_t kTriesToSuggest = 4;
  if (!options.criteria.auto_key && candidates.size() > kTriesToSuggest)
    candidates.resize(kTriesToSuggest);
  for (const ColumnPair& pair : candidates) {
    if (IsKey(operands, pair, options)) return pair.names.newer;
  }
  return std::nullopt;
}

}  // namespace pipewhy
