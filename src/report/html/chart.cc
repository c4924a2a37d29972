#include "report/html/chart.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "report/html/widgets.h"
#include "report/wording/cells.h"
#include "report/wording/findings.h"

namespace pipewhy::html {
namespace {

struct Line {
  Span label;
  Sides<std::uint64_t> rows;
};

std::string EdgeText(const Value& edge) {
  const std::string text = ToText(edge);
  const bool long_number = edge.kind == Value::Kind::kDecimal &&
                           text.find('e') == std::string::npos &&
                           text.find_last_of("0123456789", text.find('.')) >= 4;
  return long_number ? GroupedDecimal(text) : text;
}

Span Label(const Bin& bin, Scale scale) {
  if (scale == Scale::kValue) return Shown(bin.from);
  if (bin.from.missing()) return (scale == Scale::kTime ? "before " : "< ") + EdgeText(bin.below);
  if (scale == Scale::kTime) return EdgeText(bin.from) + (bin.below.missing() ? " and later" : "");
  if (bin.below.missing()) return "≥ " + EdgeText(bin.from);
  return EdgeText(bin.from) + " to <" + EdgeText(bin.below);
}

std::vector<Line> LinesOf(const Distribution& distribution) {
  constexpr std::array kOthers{"other values", "not a number", "not a number", "not a time", ""};
  std::vector<Line> lines;
  lines.reserve(distribution.bins.size() + 2);
  for (const Bin& bin : distribution.bins)
    lines.push_back({Label(bin, distribution.scale), bin.rows});
  for (const auto& [label, rows] :
       {std::pair(kOthers.at(static_cast<std::size_t>(distribution.scale)), distribution.others),
        std::pair("null or absent", distribution.missing)}) {
    if (rows.older + rows.newer > 0) lines.push_back({{label, Tone::kDim}, rows});
  }
  return lines;
}

std::string Movement(const Sides<std::uint64_t>& rows) {
  if (rows.older == rows.newer) return "";
  return rows.newer > rows.older ? "+" + Grouped(rows.newer - rows.older)
                                 : "−" + Grouped(rows.older - rows.newer);
}

}  // namespace

Html Chart(const Distribution& distribution) {
  constexpr std::array kTitles{"value", "range", "range (log)", "from", "length"};
  const std::vector<Line> lines = LinesOf(distribution);
  std::uint64_t most = 0;
  for (const Line& line : lines) most = std::max({most, line.rows.older, line.rows.newer});
  Html rows;
  for (const auto& [label, counts] : lines) {
    rows += Tag("tr", {Tag("th", Clipped(label, 40)),
                       Tag("td.bars", {Bar(counts.older, most), Bar(counts.newer, most)}),
                       Tag("td", Grouped(counts.older)), Tag("td", Grouped(counts.newer)),
                       Tag("td", Movement(counts))});
  }
  const Html header{Tag("th", kTitles.at(static_cast<std::size_t>(distribution.scale))), Tag("td"),
                    Tag("th.old", "old"), Tag("th.new", "new"), Tag("th", "change")};
  return Tag("figure.chart", {Tag("figcaption", distribution.column),
                              Tag("table", {Tag("thead", Tag("tr", header)), Tag("tbody", rows)})});
}

}  // namespace pipewhy::html
