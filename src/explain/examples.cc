#include "explain/examples.h"

#include <set>

#include "diff/reorder.h"
#include "explain/sets.h"

namespace pipewhy::explain {
namespace {

constexpr std::uint64_t kExamples = 1024;

class ExampleCollector {
 public:
  ExampleCollector(const Subject& subject, std::uint64_t memory_bytes)
      : subject_(&subject), memory_bytes_(memory_bytes) {}

  void Add(const Rows& rows, const std::vector<FieldId>& fields) {
    const auto members = Members(RowsWhere(
        rows.size(), [&](std::size_t row) { return subject_->rows.Contains(rows.position(row)); }));
    if (members.empty()) return;
    std::set<std::int64_t> taken;
    for (const std::int64_t row : members) {
      if (sample_.bytes() < memory_bytes_ &&
          IsSampled(rows.position(row), kExamples, subject_->count))
        taken.insert(row);
    }
    if (subject_->count > kExamples) {
      for (const FieldId field : fields) AddNewValues(rows, field, members, taken);
      AddExtremes(rows, fields, members);
    }
    if (!taken.empty())
      sample_.Add(TakeRows(rows.piece(), std::vector(taken.begin(), taken.end())));
  }

  Piece Take() {
    std::set<const Piece*> seen;
    for (const auto& [end, extreme] : extremes_) {
      if (seen.insert(extreme.piece.get()).second) sample_.Add(*extreme.piece);
    }
    return sample_.empty() ? Piece() : sample_.Take();
  }

 private:
  struct Extreme {
    long double reach = 0;  // Its rank, negated for the low end.
    std::shared_ptr<Piece> piece;
  };

  void AddNewValues(const Rows& rows, FieldId field, const std::vector<std::int64_t>& members,
                    std::set<std::int64_t>& taken) {
    std::vector<CellHash>& known = values_[field];
    if (known.size() > kMostListedValues) return;
    const std::vector<CellHash>& hashes = rows.Hashes(field);
    for (const std::int64_t row : members) {
      if (known.size() > kMostListedValues || std::ranges::count(known, hashes[row]) > 0) continue;
      known.push_back(hashes[row]);
      taken.insert(row);
    }
  }

  void AddExtremes(const Rows& rows, const std::vector<FieldId>& fields,
                   const std::vector<std::int64_t>& members) {
    const auto piece = std::make_shared<Piece>();
    std::set<std::int64_t> taken;
    for (const FieldId field : fields) {
      const std::vector<Scalar>& scalars = rows.Scalars(field);
      for (const int sign : {-1, 1}) {
        std::optional<std::pair<long double, std::int64_t>> best;
        for (const std::int64_t row : members) {
          if (!scalars[row].has_rank()) continue;
          const long double reach = sign * scalars[row].Rank();
          if (!best || reach > best->first) best = {reach, row};
        }
        if (!best) continue;
        Extreme& extreme = extremes_[{field, sign}];
        if (extreme.piece && extreme.reach >= best->first) continue;
        extreme = {best->first, piece};
        taken.insert(best->second);
      }
    }
    if (!taken.empty()) *piece = TakeRows(rows.piece(), std::vector(taken.begin(), taken.end()));
  }

  const Subject* subject_;
  std::uint64_t memory_bytes_;
  PieceBuffer sample_;
  std::map<FieldId, std::vector<CellHash>> values_;
  std::map<std::pair<FieldId, int>, Extreme> extremes_;
};

}  // namespace

std::vector<Piece> CollectExamples(const Scene& scene, const std::vector<Subject*>& subjects,
                                   const std::vector<FieldId>& fields) {
  std::vector<ExampleCollector> collectors;
  collectors.reserve(subjects.size());
  for (const Subject* subject : subjects)
    collectors.emplace_back(*subject, scene.memory_bytes / 8 / subjects.size() + 1);
  scene.rows.ForEach([&](const RowBlock& block) {
    const Rows rows = RowsOf(scene.fields, block, block.change == Change::kAdded ? 1 : 0);
    for (std::size_t i = 0; i < subjects.size(); ++i) {
      if (subjects[i]->change == block.change) collectors[i].Add(rows, fields);
    }
  });
  std::vector<Piece> examples;
  examples.reserve(collectors.size());
  for (ExampleCollector& collector : collectors) examples.push_back(collector.Take());
  return examples;
}

}  // namespace pipewhy::explain
