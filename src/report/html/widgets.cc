#include "report/html/widgets.h"

#include <fmt/core.h>

#include <algorithm>

namespace pipewhy::html {

Html Tiles(const std::vector<std::pair<Span, std::string>>& figures) {
  Html tiles;
  for (const auto& [figure, label] : figures)
    tiles += Tag("div", {Tag("dt", label), Tag("dd", figure)});
  return figures.empty() ? Html() : Tag("dl.tiles", tiles);
}

Html Badge(const std::string& status) {
  return Tag("span.badge", status, {{"data-status", status}});
}

Html Bar(std::uint64_t part, std::uint64_t whole) {
  if (part == 0) return Tag("i.none");
  const double percent = 100.0 * static_cast<double>(part) / static_cast<double>(whole);
  return Tag("i", {}, {{"style", fmt::format("width:{:.1f}%", percent)}});
}

Html Unknowns(const std::vector<Problem>& unknowns) {
  Html items;
  for (const Problem& unknown : unknowns) {
    items += Tag("li", {Span("Unknown: ", Tone::kYellow), unknown.detail,
                        unknown.remedy.empty() ? Html() : Tag("p.dim", unknown.remedy)});
  }
  return items.empty() ? items : Tag("ul.notes", items);
}

Html Scroller(const std::string& label, const Html& content) {
  return Tag("div.scroller", content,
             {{"tabindex", "0"}, {"role", "group"}, {"aria-label", label}});
}

Html RowsOf(const TextTable& table) {
  Html rows;
  for (const auto& row : table.rows) {
    Html cells;
    for (std::size_t i = 0; i < row.size(); ++i)
      cells += Tag(std::ranges::count(table.right_aligned, i) > 0 ? "td.number" : "td", row[i]);
    rows += Tag("tr", cells);
  }
  return rows;
}

Html Table(const std::vector<std::string>& titles, const Html& rows) {
  Html header;
  for (const std::string& title : titles)
    header += title.starts_with('>') ? Tag("th.number", title.substr(1)) : Tag("th", title);
  return Tag("table.list",
             {header.empty() ? header : Tag("thead", Tag("tr", header)), Tag("tbody.items", rows)});
}

Html Checkbox(const std::string& label, Attributes attributes) {
  attributes.emplace_back("type", "checkbox");
  return Tag("label", {Tag("input", {}, attributes), label});
}

Html Filter(const FilterOptions& options, const Html& content) {
  if (options.items <= std::max<std::size_t>(options.opening, 1)) return content;
  const std::string prompt = fmt::format("Filter {}s", options.noun);
  Html controls =
      Tag("input", {}, {{"type", "search"}, {"placeholder", prompt}, {"aria-label", prompt}});
  for (const auto& [kind, label] : options.kinds) {
    if (options.kinds.size() > 1)
      controls += Checkbox(label, {{"data-kind", kind}, {"checked", ""}});
  }
  controls += {options.more_controls, Tag("output")};
  // Without scripts, the controls stay hidden and every item shows.
  return Tag("div.filter",
             {Tag("div.controls", controls, {{"hidden", ""}}), content,
              Tag("button.more", {}, {{"type", "button"}, {"hidden", ""}})},
             {{"data-noun", options.noun}, {"data-opening", std::to_string(options.opening)}});
}

}  // namespace pipewhy::html
