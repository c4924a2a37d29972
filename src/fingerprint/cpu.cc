#include "fingerprint/cpu.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "base/text.h"
#include "fingerprint/primitives.h"

namespace pipewhy {
namespace {

using Cells = std::vector<CellHash>;
using Sums = std::vector<Hash128>;

// Each loop is a function of its own, because GCC spills 128-bit values in any larger one.

/// Adds the cells to their rows, and returns their own sum.
[[gnu::noinline]] Hash128 AddToRows(const Cells& cells, Hash128 weight, Hash128* rows) {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
#pragma GCC unroll 2
  for (const CellHash cell : cells) {
    low += cell;
    high += low < cell ? 1 : 0;
    *rows++ += cell * weight;
  }
  return Hash128{high} << 64 | low;
}

[[gnu::noinline]] Hash128 SumByKey(const Cells& cells, const Hash128* keys) {
  Hash128 sum = 0;
  for (const CellHash cell : cells) sum += Bind(cell, *keys++);
  return sum;
}

[[gnu::noinline, gnu::flatten]] void Finish(Sums& sums) {
  for (Hash128& sum : sums) sum = FinishRow(sum);
}

Sums HashKeys(const arrow::RecordBatch& batch, const HashPlan& plan, Cells& cells) {
  Sums keys(batch.num_rows());
  for (const auto& name : plan.key) {
    const int index = batch.schema()->GetFieldIndex(name);
    if (index < 0) continue;
    const ColumnRule rule = plan.RuleFor(name);
    const arrow::Field& field = *batch.schema()->field(index);
    const Hash128 weight = Bind(1, HashLabel(rule.label));
    HashCellsInto(field, batch.column(index), rule.profile, 0, cells.data());
    AddToRows(cells, weight, keys.data());
    HashCellsInto(field, batch.column(index), rule.profile, kSecondSeed, cells.data());
    AddToRows(cells, weight << 64, keys.data());
  }
  Finish(keys);
  return keys;
}

class Cpu final : public Backend {
 public:
  BackendKind kind() const override { return BackendKind::kCpu; }

  HashedBatch Hash(const arrow::RecordBatch& batch, const HashPlan& plan) const override {
    HashedBatch hashed;
    Cells cells(batch.num_rows());
    Sums rows(batch.num_rows());
    const Sums keys = plan.key.empty() ? Sums() : HashKeys(batch, plan, cells);
    for (int i = 0; i < batch.num_columns(); ++i) {
      const arrow::Field& field = *batch.schema()->field(i);
      const ColumnRule rule = plan.RuleFor(field.name());
      HashCellsInto(field, batch.column(i), rule.profile, 0, cells.data());
      const Hash128 weight = rule.in_row ? Bind(1, HashLabel(rule.label)) : 0;
      hashed.digest.columns[field.name()] = {AddToRows(cells, weight, rows.data()),
                                             keys.empty() ? 0 : SumByKey(cells, keys.data())};
    }
    Finish(rows);
    hashed.digest.AddRows(rows);
    hashed.rows.resize(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      hashed.rows[i].key = (keys.empty() ? rows : keys)[i];
      hashed.rows[i].row = rows[i];
    }
    return hashed;
  }
};

}  // namespace

std::vector<Hash128> HashRows(const arrow::RecordBatch& batch, const HashPlan& plan) {
  Cells cells(batch.num_rows());
  Sums rows(batch.num_rows());
  for (int i = 0; i < batch.num_columns(); ++i) {
    const arrow::Field& field = *batch.schema()->field(i);
    const ColumnRule rule = plan.RuleFor(field.name());
    if (!rule.in_row) continue;
    HashCellsInto(field, batch.column(i), rule.profile, 0, cells.data());
    AddToRows(cells, Bind(1, HashLabel(rule.label)), rows.data());
  }
  return rows;
}

std::vector<std::uint64_t> ShortKeys(const arrow::RecordBatch& batch, const HashPlan& plan) {
  Cells cells(batch.num_rows());
  std::vector<std::uint64_t> keys(batch.num_rows());
  for (int i = 0; i < batch.num_columns(); ++i) {
    const arrow::Field& field = *batch.schema()->field(i);
    const ColumnRule rule = plan.RuleFor(field.name());
    if (plan.key.empty() ? !rule.in_row : !Contains(plan.key, field.name())) continue;
    HashCellsInto(field, batch.column(i), rule.profile, 0, cells.data());
    const auto weight = static_cast<std::uint64_t>(Bind(1, HashLabel(rule.label)));
    for (std::size_t row = 0; row < keys.size(); ++row) keys[row] += cells[row] * weight;
  }
  return keys;
}

[[gnu::flatten]] std::vector<Hash128> HashTexts(std::span<const std::string_view> records,
                                                std::string_view dialect) {
  const Hash128 offset = HashLabel(dialect);
  std::vector<Hash128> hashes;
  hashes.reserve(records.size());
  for (const std::string_view record : records)
    hashes.push_back(Wide(record.data(), record.size()) + offset);
  return hashes;
}

const Backend& CpuBackend() {
  static const Cpu kBackend;
  return kBackend;
}

}  // namespace pipewhy
