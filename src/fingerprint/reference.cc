#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "base/text.h"
#include "fingerprint/backend.h"
#include "fingerprint/primitives.h"
#include "model/cell.h"

namespace pipewhy {
namespace {

class Reference final : public Backend {
 public:
  BackendKind kind() const override { return BackendKind::kReference; }

  HashedBatch Hash(const arrow::RecordBatch& batch, const HashPlan& plan) const override {
    HashedBatch hashed;
    std::map<std::string, CellReader> columns;
    for (const auto& name : batch.schema()->field_names()) {
      columns.emplace(name, CellReader(batch, name));
      hashed.digest.columns[name] = {};
    }
    for (std::int64_t row = 0; row < batch.num_rows(); ++row) {
      std::map<std::string, Hash128> cells;
      Hash128 row_sum = 0;
      Hash128 key_sum = 0;
      for (const auto& [name, column] : columns) {
        const ColumnRule rule = plan.RuleFor(name);
        cells[name] = HashValue(column[row], rule.profile);
        const Hash128 bound = Bind(cells[name], HashLabel(rule.label));
        if (rule.in_row) row_sum += bound;
        if (Contains(plan.key, name)) key_sum += bound;
      }
      const RowHash hash{.key = FinishRow(plan.key.empty() ? row_sum : key_sum),
                         .row = FinishRow(row_sum)};
      for (const auto& [name, cell] : cells) {
        hashed.digest.columns[name].values += cell;
        if (!plan.key.empty()) hashed.digest.columns[name].keyed += Bind(cell, hash.key);
      }
      hashed.rows.push_back(hash);
      hashed.digest.AddRow(hash.row);
    }
    return hashed;
  }
};

}  // namespace

Hash128 HashValue(const Value& value, Profile profile) {
  if (value.kind != Value::Kind::kList && value.kind != Value::Kind::kMap) {
    return HashScalar(Canonicalizer(profile).Of(value));
  }
  std::vector<Hash128> items;
  items.reserve(value.items.size());
  for (const Value& item : value.items) items.push_back(HashValue(item, profile));
  if (value.kind == Value::Kind::kList) {
    return HashTagged(Tag::kList, items.data(), items.size() * sizeof(Hash128));
  }
  Hash128 sum = 0;
  for (std::size_t i = 0; i < items.size(); i += 2) sum += Bind(items[i + 1], items[i]);
  return HashTagged(Tag::kMap, &sum, sizeof sum);
}

const Backend& ReferenceBackend() {
  static const Reference kBackend;
  return kBackend;
}

}  // namespace pipewhy
