#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "fingerprint/backend.h"
#include "fingerprint/cpu_cells.h"
#include "fingerprint/primitives.h"

namespace pipewhy {
namespace {

class Cpu final : public Backend {
 public:
  BackendKind kind() const override { return BackendKind::kCpu; }

  HashedBatch Hash(const arrow::RecordBatch& batch, const HashPlan& plan) const override {
    // Until they are finished, the row hashes hold the sums of their cells.
    HashedBatch hashed{.rows = std::vector<RowHash>(batch.num_rows())};
    std::vector<Hash128> cells(batch.num_rows());
    const bool keyed = !plan.key.empty();
    if (keyed) HashKeys(batch, plan, cells, hashed.rows);
    for (int i = 0; i < batch.num_columns(); ++i) {
      const arrow::Field& field = *batch.schema()->field(i);
      const ColumnRule rule = plan.RuleFor(field.name());
      HashCellsInto(field, batch.column(i), rule.profile, cells.data());
      const Hash128 weight = rule.in_row ? Bind(1, HashLabel(rule.label)) : 0;
      hashed.digest.columns[field.name()] = keyed ? AddColumn<true>(cells, weight, hashed.rows)
                                                  : AddColumn<false>(cells, weight, hashed.rows);
    }
    FinishRows(keyed, hashed);
    return hashed;
  }

 private:
  [[gnu::flatten]] static void HashKeys(const arrow::RecordBatch& batch, const HashPlan& plan,
                                        std::vector<Hash128>& cells, std::vector<RowHash>& rows) {
    for (const auto& name : plan.key) {
      const int index = batch.schema()->GetFieldIndex(name);
      if (index < 0) continue;
      const ColumnRule rule = plan.RuleFor(name);
      HashCellsInto(*batch.schema()->field(index), batch.column(index), rule.profile, cells.data());
      const Hash128 label = HashLabel(rule.label);
      for (std::size_t row = 0; row < rows.size(); ++row) rows[row].key += Bind(cells[row], label);
    }
    for (RowHash& row : rows) row.key = FinishRow(row.key);
  }

  template <bool kKeyed>
  static ColumnDigest AddColumn(const std::vector<Hash128>& cells, Hash128 weight,
                                std::vector<RowHash>& rows) {
    ColumnDigest digest;
    RowHash* row = rows.data();
    for (const Hash128 cell : cells) {
      digest.values += cell;
      if constexpr (kKeyed) digest.keyed += Bind(cell, row->key);
      row++->row += cell * weight;
    }
    return digest;
  }

  [[gnu::flatten]] static void FinishRows(bool keyed, HashedBatch& hashed) {
    for (RowHash& row : hashed.rows) {
      row.row = FinishRow(row.row);
      if (!keyed) row.key = row.row;
      hashed.digest.AddRow(row.row);
    }
  }
};

}  // namespace

const Backend& CpuBackend() {
  static const Cpu kBackend;
  return kBackend;
}

}  // namespace pipewhy
