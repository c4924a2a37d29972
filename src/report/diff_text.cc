#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "model/number.h"
#include "report/cells.h"
#include "report/findings_text.h"
#include "report/text.h"

namespace pipewhy {
namespace {

constexpr std::size_t kMostListed = 20;
constexpr std::array<const char*, 2> kSideNames{"old", "new"};

std::string Percent(std::uint64_t part, std::uint64_t whole) {
  const double percent = 100.0 * static_cast<double>(part) / static_cast<double>(whole);
  if (part == whole) return "100%";
  if (percent < 0.1 || percent > 99.9) return percent < 0.1 ? "<0.1%" : ">99.9%";
  return fmt::format("{:.1f}%", percent);
}

std::string ToleranceText(const Tolerance& tolerance) {
  std::vector<std::string> bounds;
  if (tolerance.absolute) bounds.push_back("absolute " + *tolerance.absolute);
  if (tolerance.relative) bounds.push_back("relative " + *tolerance.relative);
  return Join(bounds, " or ");
}

/// A column's name as a shell takes it.
std::string ShellWord(const std::string& word) {
  const auto safe = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; };
  return std::all_of(word.begin(), word.end(), safe) ? word
                                                     : "'" + Join(Split(word, '\''), "'\\''") + "'";
}

class DiffWriter {
 public:
  DiffWriter(const DiffResult& result, Page& page) : result_(result), page_(page) {}

  void Run() {
    Headline();
    WriteFindings(result_, page_);
    Setting();
    SchemaSection();
    WriteTotals(result_, page_);
    ColumnSection();
    DuplicateSection();
    ChangedRows();
    for (const int side : kBothSides) {
      WholeRows(UnpairedChange(side), side, side == 0 ? "Removed rows" : "Added rows",
                side == 0 ? result_.rows.removed : result_.rows.added);
    }
    Closing();
  }

 private:
  void Headline() {
    const RowCounts& rows = result_.rows;
    if (result_.verdict == Verdict::kUnknown) {
      return page_.Line({{"Unknown", Tone::kYellow}, ": the two could not be compared."});
    }
    if (result_.verdict == Verdict::kSame) {
      return page_.Line(
          {{"Same", Tone::kGreen}, ": ", Counted(rows.newer.value_or(0), "row"), Tolerated(), "."});
    }
    std::vector<std::string> parts;
    if (!result_.schema.empty()) parts.emplace_back("the schema changed");
    const std::size_t before_rows = parts.size();
    for (const auto& [count, what] :
         {std::pair(rows.changed, "changed"), std::pair(rows.added, "added"),
          std::pair(rows.removed, "removed")}) {
      if (count.value_or(0) == 0) continue;
      const std::uint64_t n = count.value_or(0);
      parts.push_back(
          fmt::format("{} {}", parts.size() == before_rows ? Counted(n, "row") : Grouped(n), what));
    }
    if (std::string bounds = Bounds(); !bounds.empty()) parts.push_back(std::move(bounds));
    if (result_.reordered == true) parts.emplace_back("the rows are in another order");
    if (parts.empty()) parts.emplace_back("the contents changed");
    if (parts.size() == before_rows && rows.added) parts.emplace_back("the rows did not");
    page_.Line({{"Different", Tone::kRed}, ": ", Join(parts), Tolerated(), "."});
  }

  std::string Bounds() const {
    std::vector<std::string> bounds;
    for (const int side : {1, 0}) {
      if (const std::uint64_t least = result_.unmatched_at_least[side].value_or(0); least > 0)
        bounds.push_back(
            fmt::format("{} only in the {}", Counted(least, "row"), kSideNames.at(side)));
    }
    return bounds.empty() ? "" : "at least " + Join(bounds, " and ");
  }

  std::string Tolerated() const {
    const std::uint64_t count = result_.within_tolerance.value_or(0);
    return count == 0 ? ""
                      : fmt::format("; {} differ{} within tolerance", Grouped(count),
                                    count == 1 ? "s" : "");
  }

  void Setting() {
    TextTable sides{.right_aligned = {2}};
    for (const int side : kBothSides) {
      const SideSummary& summary = result_.sides[side];
      const Count rows = side == 0 ? result_.rows.older : result_.rows.newer;
      std::string about = summary.reading ? Summary(*summary.reading) : "";
      if (summary.snapshot && summary.retention) {
        about = fmt::format("snapshot {}, {} retention", summary.snapshot->substr(0, 12),
                            Name(*summary.retention));
      }
      sides.rows.push_back({{kSideNames.at(side), Tone::kDim},
                            summary.name,
                            rows ? Counted(*rows, "row") : "",
                            {about, Tone::kDim}});
    }
    page_.Line();
    page_.Table(sides);
    if (!result_.rows.older) return;

    std::vector<std::string> terms{fmt::format("{} profile", Name(result_.profile))};
    constexpr std::array<const char*, 3> kOrigins{"", " (found by --key auto)",
                                                  " (from the snapshot)"};
    terms.push_back(result_.key.empty() ? "no key"
                                        : "key " + Join(result_.key) +
                                              kOrigins.at(static_cast<int>(result_.key_origin)));
    if (result_.ordered) terms.emplace_back("row order counts");
    if (!result_.ignored.empty()) terms.push_back("ignoring " + Listed(result_.ignored));
    if (!result_.tolerances.all.empty())
      terms.push_back("tolerance " + ToleranceText(result_.tolerances.all));
    for (const auto& [name, tolerance] : result_.tolerances.columns) {
      terms.push_back(fmt::format("tolerance on {} {}", name, ToleranceText(tolerance)));
    }
    page_.Paragraph(Join(terms, "; "), 2, Tone::kDim);
  }

  std::string TypeOf(int side, const std::string& name) const {
    const Column* column = result_.schemas[side].Find(name);
    return column != nullptr ? column->type : "";
  }

  void SchemaSection() {
    constexpr std::array<const char*, 3> kEvidence{
        "same field ID", "same name but for case or spaces", "same contents"};
    const SchemaChanges& schema = result_.schema;
    if (schema.empty()) return;
    TextTable table;
    const auto add = [&](const auto& list, const Span& what, auto describe) {
      for (std::size_t i = 0; i < std::min(list.size(), kMostListed); ++i) {
        const auto [name, about] = describe(list[i]);
        table.rows.push_back({what, name, {about, Tone::kDim}});
      }
      if (list.size() > kMostListed)
        table.rows.push_back({what, "and " + Grouped(list.size() - kMostListed) + " more"});
    };
    const auto name = [](const std::string& text) {
      return Shown(Value::Of(Value::Kind::kText, text)).text;
    };
    add(schema.added, {"added", Tone::kGreen},
        [&](auto& added) { return std::pair(name(added), TypeOf(1, added)); });
    add(schema.removed, {"removed", Tone::kRed},
        [&](auto& removed) { return std::pair(name(removed), TypeOf(0, removed)); });
    add(schema.renamed, {"renamed", Tone::kYellow}, [&](const Rename& rename) {
      return std::pair(name(rename.from) + " → " + name(rename.to),
                       kEvidence.at(static_cast<int>(rename.evidence)));
    });
    add(schema.retyped, {"retyped", Tone::kYellow}, [&](const Retype& retype) {
      return std::pair(name(retype.column), retype.from + " → " + retype.to);
    });
    page_.Heading("Schema");
    page_.Table(table);
  }

  void ColumnSection() {
    auto columns = result_.columns;
    if (columns.empty()) return;
    if (!columns[0].changed) {
      page_.Heading("Columns whose contents differ");
      return page_.Paragraph(Listed(result_.differing_columns), 2);
    }
    std::stable_sort(columns.begin(), columns.end(),
                     [](auto& a, auto& b) { return a.changed > b.changed; });
    const std::uint64_t paired = result_.rows.newer.value_or(0) - result_.rows.added.value_or(0);
    TextTable table{.right_aligned = {1, 2}};
    for (std::size_t i = 0; i < std::min(columns.size(), kMostListed); ++i) {
      const std::uint64_t count = columns[i].changed.value_or(0);
      table.rows.push_back(
          {columns[i].name, Counted(count, "row"), {Percent(count, paired), Tone::kDim}});
    }
    page_.Heading("Changes by column", Part(table.rows.size(), columns.size()));
    page_.Table(table);
  }

  void DuplicateSection() {
    TextTable table{.fit = true};
    for (const int side : kBothSides) {
      const auto& duplicates = result_.duplicates[side];
      if (!duplicates || duplicates->keys == 0) continue;
      std::string text =
          Counted(duplicates->keys, "key") + " in " + Counted(duplicates->rows, "row");
      const char* separator = ": ";
      for (const auto& [key, rows] : duplicates->samples) {
        text += fmt::format("{}{} ({})", std::exchange(separator, "; "), Shown(key),
                            Counted(rows, "row"));
      }
      table.rows.push_back({{kSideNames.at(side), Tone::kDim}, text});
    }
    if (table.rows.empty()) return;
    page_.Heading("Duplicate keys");
    page_.Table(table);
  }

  static std::string Part(std::uint64_t shown, std::uint64_t all) {
    return shown < all ? fmt::format("first {} of {}", Grouped(shown), Grouped(all)) : "";
  }

  std::vector<const SampleRow*> Samples(Change change) const {
    std::vector<const SampleRow*> samples;
    for (const SampleRow& sample : result_.samples) {
      if (sample.change == change) samples.push_back(&sample);
    }
    return samples;
  }

  void ChangedRows() {
    const auto samples = Samples(Change::kChanged);
    if (samples.empty()) return;
    if (const auto& position = samples[0]->position; !position.older || !position.newer) {
      const int side = position.older ? 0 : 1;
      return WholeRows(Change::kChanged, side,
                       side == 0 ? "Changed rows, as they were" : "Changed rows, as they are now",
                       result_.rows.changed);
    }
    page_.Heading("Changed rows", Part(samples.size(), result_.rows.changed.value_or(0)));
    if (samples[0]->key.empty()) {
      TextTable table{
          .header = {"old row", "new row", "columns"}, .right_aligned = {0, 1}, .fit = true};
      for (const SampleRow* sample : samples) {
        table.rows.push_back({Grouped(sample->position.older.value_or(0)),
                              Grouped(sample->position.newer.value_or(0)),
                              Join(sample->changed_columns)});
      }
      return page_.Table(table);
    }
    TextTable table{.header = {Join(result_.key), "column", "old", "new"}, .fit = true};
    for (const SampleRow* sample : samples) {
      std::vector<std::string> key;
      for (const auto& [name, value] : sample->key) key.push_back(Shown(value).text);
      const std::size_t count = sample->changed_columns.size();
      for (std::size_t i = 0; i < std::min(count, kMostListed); ++i) {
        const auto shown = ShownApart(sample->cells.older[i].second, sample->cells.newer[i].second);
        table.rows.push_back(
            {i == 0 ? Join(key) : "", sample->changed_columns[i], shown.older, shown.newer});
      }
      if (count > kMostListed)
        table.rows.push_back({"", {"and " + Grouped(count - kMostListed) + " more", Tone::kDim}});
    }
    if (result_.key.size() > 1) table.header[0] = "key";
    page_.Table(table);
  }

  void WholeRows(Change change, int side, const char* title, Count count) {
    const auto samples = Samples(change);
    if (samples.empty()) return;
    page_.Heading(title, Part(samples.size(), count.value_or(0)));
    TextTable table{.header = {"row"}, .right_aligned = {0}, .fit = true};
    for (const SampleRow* sample : samples) {
      Cells cells = sample->cells[side];
      std::stable_partition(cells.begin(), cells.end(),
                            [&](auto& cell) { return Contains(result_.key, cell.first); });
      auto& row = table.rows.emplace_back();
      row.emplace_back(Grouped(sample->position[side].value_or(0)), Tone::kDim);
      for (const auto& [name, value] : cells) {
        if (sample == samples[0]) table.header.push_back(name);
        row.push_back(Shown(value, side == 0 ? Tone::kRed : Tone::kGreen));
      }
    }
    for (std::size_t i = 1; i < table.header.size(); ++i) {
      const auto numeric = [&](const auto& row) {
        return row[i].tone == Tone::kDim || ParseNumber(row[i].text);
      };
      if (std::all_of(table.rows.begin(), table.rows.end(), numeric))
        table.right_aligned.push_back(i);
    }
    page_.Table(table);
  }

  void Closing() {
    std::vector<std::string> notes;
    for (const int side : kBothSides) {
      if (const auto& reading = result_.sides[side].reading) {
        for (const auto& note : reading->notes)
          notes.push_back(result_.sides[side].name + ": " + note);
      }
    }
    notes.insert(notes.end(), result_.notes.begin(), result_.notes.end());
    if (!result_.schema.retyped.empty()) {
      notes.emplace_back(
          "Retyped columns are compared by value. With --profile logical, types are no "
          "difference.");
    }
    if (result_.suggested_key) {
      notes.push_back(fmt::format(
          "{} is unique on both sides. To see which cells changed, add --key {}",
          *result_.suggested_key, ShellWord(Join(Split(*result_.suggested_key, ','), "\\,"))));
    }
    if (!notes.empty() || !result_.unknowns.empty()) page_.Line();
    for (const auto& note : notes) page_.Line({{"note", Tone::kDim}, ": ", note});
    for (const Problem& unknown : result_.unknowns)
      page_.Explain({"unknown", Tone::kYellow}, unknown);
  }

  const DiffResult& result_;
  Page& page_;
};

}  // namespace

void Write(const DiffResult& result, Page& page) { DiffWriter(result, page).Run(); }

}  // namespace pipewhy
