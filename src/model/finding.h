#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pipewhy {

enum class FindingKind : std::uint8_t {
  kScaled,
  kOffset,
  kTimeShifted,
  kRounded,
  kTruncated,
  kNulled,
  kFilled,
  kConstant,
  kRemapped,
  kReformatted,
  kSwappedColumns,
  kRowsRemoved,
  kRowsAdded,
  kDuplicated,
  kUnexplained,
};
constexpr auto Spellings(FindingKind /*unused*/) {
  return std::to_array<std::string_view>({"scaled", "offset", "time_shifted", "rounded",
                                          "truncated", "nulled", "filled", "constant", "remapped",
                                          "reformatted", "swapped_columns", "rows_removed",
                                          "rows_added", "duplicated", "unexplained"});
}

struct Term {
  std::string column;
  std::string op;
  std::vector<std::string> values;

  static void Fields(auto& self, auto&& visit) {
    visit("column", self.column);
    visit("op", self.op);
    visit("values", self.values);
  }
};

/// Selects rows: all of its terms hold.
struct Condition {
  std::vector<Term> terms;
  std::string text;

  static void Fields(auto& self, auto&& visit) {
    visit("terms", self.terms);
    visit("text", self.text);
  }
};

/// A rule behind some differing rows, checked against every row.
struct Finding {
  FindingKind kind = FindingKind::kUnexplained;
  std::optional<std::string> column;
  std::uint64_t rows = 0;
  std::uint64_t exceptions = 0;
  std::vector<Condition> where;  // Those that are tied.
  std::string text;              // The whole statement.
  std::string brief;             // For a line of a tree: "amount ×100".
  /// What happened, apart from where: "×100". It is equal for one rule in two datasets.
  std::string rule;

  static void Fields(auto& self, auto&& visit) {
    visit("kind", self.kind);
    visit("column", self.column);
    visit("rows", self.rows);
    visit("exceptions", self.exceptions);
    visit("where", self.where);
    visit("text", self.text);
  }
};

}  // namespace pipewhy
