#include "report/html/rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "model/number.h"
#include "report/html/widgets.h"
#include "report/wording/cells.h"
#include "report/wording/diff.h"

namespace pipewhy::html {
namespace {

constexpr std::size_t kLongestCell = 200;
constexpr std::size_t kLongestInLine = 30;
constexpr std::size_t kWide = 8;  // With more columns, a row names those that changed.

class RowTable {
 public:
  explicit RowTable(const DiffResult& result) : result_(result), columns_(SampleColumns(result)) {
    for (const std::string& name : columns_) places_.emplace(name, places_.size());
    names_changes_ = columns_.empty() ? !result.columns.empty()
                                      : columns_.size() > kWide && result.columns.size() > 1;
  }

  Html Run() {
    Html rows;
    for (const SampleRow& sample : result_.samples) rows += Row(sample);
    Html header{Tag("th", "change"), Tag("th", "row"), names_changes_ ? Tag("th", "in") : Html()};
    for (const std::string& name : columns_) {
      header +=
          Tag(Contains(result_.key, name) ? "th.key" : "th.data", Clipped(name, kLongestCell));
    }
    const Html table =
        Tag("table.rows", {Tag("thead", Tag("tr", header)), Tag("tbody.items", rows)});
    return {Shortfall(), Filter({"row", result_.samples.size(), 0, Kinds(), ColumnControls()},
                                Scroller("Differing rows", table))};
  }

 private:
  static Html Plain(const Value& value) {
    const Span shown = Shown(value);
    return Tag(ParseNumber(shown.text) ? "td.number" : "td", Clipped(shown, kLongestCell));
  }

  static Html Edited(const Value& older, const Value& newer) {
    const Sides<Span> shown = ShownApart(older, newer);
    const auto half = [&](const char* element, const Span& span) {
      return Tag(element, Clipped({span.text, span.tone == Tone::kDim ? Tone::kDim : Tone::kPlain},
                                  kLongestCell));
    };
    const bool number = ParseNumber(shown.older.text) || ParseNumber(shown.newer.text);
    // Long values are easier to compare one above the other.
    const bool stacked = shown.older.text.size() + shown.newer.text.size() > kLongestInLine;
    return Tag(number && !stacked ? "td.edited.number" : "td.edited",
               {half("del", shown.older), Html::Verbatim(stacked ? " →\n" : " → "),
                half("ins", shown.newer)});
  }

  static std::string Position(const Sides<Count>& position) {
    const auto [older, newer] = position;
    if (older && newer && older != newer) return Grouped(*older) + " → " + Grouped(*newer);
    return Grouped(newer.value_or(older.value_or(0)));
  }

  Html Row(const SampleRow& sample) {
    ++shown_[sample.change];
    std::vector<Html> cells(columns_.size(), Tag("td"));
    const auto& [older, newer] = sample.cells;
    const bool paired = !older.empty() && !newer.empty();
    for (const Cells* plain : {&sample.unchanged, &sample.key, &older, &newer}) {
      for (const auto& [name, value] : *plain) cells[places_.at(name)] = Plain(value);
    }
    for (std::size_t i = 0; paired && i < older.size(); ++i)
      cells[places_.at(older[i].first)] = Edited(older[i].second, newer[i].second);

    std::string edits;
    for (const std::string& name : sample.changed_columns)
      edits += fmt::format("{} ", edited_.emplace(name, edited_.size()).first->second);
    const std::string kind(Name(sample.change));
    Html row{Tag("th", kind), Tag("td.number.dim", Position(sample.position))};
    if (names_changes_) row += Tag("td", Listed(sample.changed_columns, 3));
    for (const Html& cell : cells) row += cell;
    return Tag("tr", row, {{"data-kind", kind}, {"data-edits", edits}});
  }

  std::vector<std::pair<std::string, std::string>> Kinds() const {
    std::vector<std::pair<std::string, std::string>> kinds;
    kinds.reserve(shown_.size());
    for (const auto& [change, count] : shown_)
      kinds.emplace_back(Name(change), fmt::format("{} ({})", Name(change), Grouped(count)));
    return kinds;
  }

  Html ColumnControls() const {
    if (edited_.empty()) return {};
    Html options = Tag("option", "any column", {{"value", ""}});
    for (const ColumnChanges& column : MostChangedFirst(result_)) {
      const auto number = edited_.find(column.name);
      if (number == edited_.end()) continue;
      options +=
          Tag("option", Clipped(column.name, 60), {{"value", std::to_string(number->second)}});
    }
    return {edited_.size() > 1 ? Tag("label", {"changed in ", Tag("select", options)}) : Html(),
            columns_.empty() ? Html() : Checkbox("only changed columns", {{"data-narrow", ""}})};
  }

  /// Says so where the table is a sample.
  Html Shortfall() const {
    const RowCounts& rows = result_.rows;
    const std::array all{rows.changed, rows.removed, rows.added};
    std::vector<std::string> parts;
    for (const auto& [change, count] : shown_) {
      const std::uint64_t total = all.at(static_cast<std::size_t>(change)).value_or(count);
      if (count < total)
        parts.push_back(
            fmt::format("{} of the {} {}", Grouped(count), Grouped(total), Name(change)));
    }
    if (parts.empty()) return {};
    return Tag("p.dim", {"This page has ", Join(parts, " and "),
                         " rows, and the filters search only those. ",
                         Tag("code", "pipewhy diff --rows-to FILE"), " writes them all."});
  }

  const DiffResult& result_;
  std::vector<std::string> columns_;
  std::map<std::string, std::size_t> places_;
  bool names_changes_ = false;
  std::map<std::string, std::size_t> edited_;  // The changed columns, numbered as they were met.
  std::map<Change, std::uint64_t> shown_;
};

}  // namespace

Html DifferingRows(const DiffResult& result) {
  return result.samples.empty() ? Html() : RowTable(result).Run();
}

}  // namespace pipewhy::html
