#include "explain/findings.h"

#include "explain/sets.h"
#include "explain/statement.h"

namespace pipewhy::explain {
namespace {

/// A finding, followed by those of other columns with the same rows.
struct Entry {
  const Subject* subject = nullptr;  // If the finding has all of its rows.
  std::vector<Finding> findings;
};

/// Rewritten or lost history comes before what was only added, and a rule before a mere count.
int Tier(const Finding& finding) {
  if (finding.kind == FindingKind::kRowsAdded) return 3;
  if (finding.kind == FindingKind::kUnexplained) return finding.where.empty() ? 2 : 1;
  return finding.kind == FindingKind::kRowsRemoved && finding.where.empty() ? 1 : 0;
}

class Teller {
 public:
  Teller(const Scene& scene, const Subjects& subjects)
      : scene_(scene), subjects_(subjects), open_(subjects.edited) {}

  std::vector<Finding> Run() {
    for (const Subject& subject : subjects_.list) {
      if (!subject.field) {
        Tell(subject, Locate(subject));
      } else if (subject.rule) {
        TellRule(subject, *subject.field, *subject.rule, Locate(subject));
      } else {
        TellLeftOver(subject, *subject.field);
      }
    }
    TellUnexplained();
    std::ranges::stable_sort(entries_, {}, [](const Entry& entry) {
      return std::pair(Tier(entry.findings[0]), UINT64_MAX - entry.findings[0].rows);
    });
    std::vector<Finding> findings;
    for (Entry& entry : entries_) std::ranges::move(entry.findings, std::back_inserter(findings));
    return findings;
  }

 private:
  static bool IsPlaced(const std::vector<Place>& places) {
    return !places[0].part && !places[0].conditions.empty();
  }

  Entry* WithSameRows(const Subject& subject) {
    if (!subject.field || subject.count < kFewestRows) return nullptr;
    const auto entry = std::ranges::find_if(entries_, [&](const Entry& other) {
      return other.subject != nullptr && other.subject->field &&
             other.subject->count == subject.count &&
             other.subject->rows.words() == subject.rows.words();
    });
    return entry == entries_.end() ? nullptr : &*entry;
  }

  void Tell(const Subject& subject, const std::vector<Place>& places) {
    for (const Place& place : places) {
      Finding finding = State(scene_, subject, place, subjects_.conflicts);
      if (Entry* entry = place.part ? nullptr : WithSameRows(subject)) {
        finding.same_rows_as = entry->findings[0].column;
        entry->findings.push_back(std::move(finding));
      } else {
        entries_.push_back({place.part ? nullptr : &subject, {std::move(finding)}});
      }
    }
  }

  void TellRule(const Subject& subject, FieldId field, const Rule& rule,
                const std::vector<Place>& places) {
    const std::uint64_t fresh = Overlap(subject.rows, open_.at(field));
    if ((!subject.evident && !IsPlaced(places)) || fresh < kFewestRows) return;
    Tell(subject, places);
    for (const FieldId closed : {field, rule.partner.value_or(field)})
      open_.at(closed) = open_.at(closed) - subject.rows;
  }

  void TellLeftOver(const Subject& subject, FieldId field) {
    RowSet& open = open_.at(field);
    if (open.words() != subject.rows.words()) return;
    // Of those with the same rows, only the first was searched for a condition.
    const std::vector<Place> places =
        Locate(*std::ranges::find_if(subjects_.list, [&](const Subject& other) {
          return other.kind == subject.kind && other.rows.words() == subject.rows.words();
        }));
    if (IsPlaced(places)) {
      Tell(subject, places);
    } else if (WithSameRows(subject) != nullptr) {
      Tell(subject, {{.rows = subject.count}});
    } else {
      return;
    }
    open = open - subject.rows;
  }

  void TellUnexplained() {
    RowSet rows = subjects_.untracked;
    std::vector<std::pair<std::uint64_t, FieldId>> fields;
    for (const auto& [field, open] : open_) {
      rows |= open;
      if (!open.empty()) fields.emplace_back(open.count(), field);
    }
    std::ranges::stable_sort(fields, [](auto& a, auto& b) { return a.first > b.first; });
    for (const FieldId field : subjects_.untracked_fields) fields.emplace_back(0, field);
    std::vector<std::string> names;
    names.reserve(fields.size());
    for (const auto& [count, field] : fields) names.push_back(scene_.fields[field].name);
    if (!names.empty()) entries_.push_back({nullptr, {StateUnexplained(names, rows.count())}});
  }

  const Scene& scene_;
  const Subjects& subjects_;
  std::map<FieldId, RowSet> open_;  // The edits that no finding has covered yet.
  std::vector<Entry> entries_;
};

}  // namespace

std::vector<Finding> StateFindings(const Scene& scene, const Subjects& subjects) {
  return Teller(scene, subjects).Run();
}

}  // namespace pipewhy::explain
