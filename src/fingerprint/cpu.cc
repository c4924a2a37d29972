#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "fingerprint/backend.h"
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

const Backend& CpuBackend() {
  static const Cpu kBackend;
  return kBackend;
}

}  // namespace pipewhy
