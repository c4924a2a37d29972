#pragma once

// The parts that pages are made of. style.cc gives them their looks, and script.cc their behaviour.

#include <cstdint>
#include <string>
#include <vector>

#include "report/html/markup.h"

namespace pipewhy::html {

/// Has no place on the page if its body is empty.
struct Section {
  const char* id;
  std::string title;
  Html body;
};
using Sections = std::vector<Section>;

/// Large figures over their labels.
Html Tiles(const std::vector<std::pair<Span, std::string>>& figures);
/// A status, in its colour.
Html Badge(const std::string& status);
/// A bar that is never too short to be seen, unless `part` is zero.
Html Bar(std::uint64_t part, std::uint64_t whole);
/// Each with its remedy.
Html Unknowns(const std::vector<Problem>& unknowns);

/// A box that scrolls, by keyboard too.
Html Scroller(const std::string& label, const Html& content);
/// The rows of a text table, without its header.
Html RowsOf(const TextTable& table);
/// `rows` are the items of a Filter around it. A title that starts with '>' is set right.
Html Table(const std::vector<std::string>& titles, const Html& rows);

struct FilterOptions {
  std::string noun;         // What one item is: "column".
  std::size_t items = 0;    // How many there are.
  std::size_t opening = 0;  // How many are shown before the reader asks for all. Zero for all.
  /// The values of the items' `data-kind`, each with its label. They get a checkbox each.
  std::vector<std::pair<std::string, std::string>> kinds;
  Html more_controls;
};

/// Adds a search box to the children of the first element of class "items" in `content`. A list
/// that is short anyway gets none.
Html Filter(const FilterOptions& options, const Html& content);

/// A checkbox within its label.
Html Checkbox(const std::string& label, Attributes attributes);

}  // namespace pipewhy::html
