#include "report/page.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "base/text.h"
#include "base/unicode.h"

namespace pipewhy {
namespace {

constexpr std::size_t kGap = 2;

std::size_t Total(const std::vector<std::size_t>& widths) {
  return std::accumulate(widths.begin(), widths.end(), kGap * widths.size());
}

/// Narrows the widest columns, and when that is not enough, drops the last. Returns how many.
std::size_t Fit(std::vector<std::size_t>& widths, std::size_t room) {
  constexpr std::size_t kNarrowest = 24;
  constexpr std::size_t kAlwaysShown = 5;
  const std::vector<std::size_t> wanted = widths;
  for (std::size_t& width : widths) width = std::min(width, kNarrowest);
  while (widths.size() > kAlwaysShown && Total(widths) > room) widths.pop_back();
  for (bool grew = true; grew;) {
    grew = false;
    for (std::size_t i = 0; i < widths.size() && Total(widths) < room; ++i) {
      if (widths[i] == wanted[i]) continue;
      ++widths[i];
      grew = true;
    }
  }
  return wanted.size() - widths.size();
}

}  // namespace

void Page::Put(std::string_view printable, Tone tone) {
  constexpr std::array<std::string_view, 6> kCodes{"", "1", "2", "31", "32", "33"};
  if (!terminal_.color || tone == Tone::kPlain || printable.empty()) {
    text_ += printable;
  } else {
    text_ += fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<std::size_t>(tone)), printable);
  }
}

void Page::Line(const std::vector<Span>& spans) {
  for (const Span& span : spans) Put(Printable(span.text), span.tone);
  while (text_.ends_with(' ')) text_.pop_back();
  text_ += '\n';
}

void Page::Heading(const std::string& title, const std::string& aside) {
  Line();
  Line({{title, Tone::kBold}, {aside.empty() ? "" : " (" + aside + ")", Tone::kDim}});
}

void Page::Paragraph(const std::string& text, std::size_t indent, Tone tone) {
  std::string line;
  for (const auto& word : Split(text, ' ')) {
    if (!line.empty() && indent + DisplayWidth(line) + 1 + DisplayWidth(word) > terminal_.width) {
      Line({std::string(indent, ' '), {std::exchange(line, {}), tone}});
    }
    line += (line.empty() ? "" : " ") + word;
  }
  Line({std::string(indent, ' '), {line, tone}});
}

void Page::Table(const TextTable& table, std::size_t indent) {
  std::vector<std::vector<Span>> rows;
  if (!table.header.empty()) rows.emplace_back();
  for (const auto& title : table.header) rows[0].emplace_back(title, Tone::kDim);
  rows.insert(rows.end(), table.rows.begin(), table.rows.end());

  std::vector<std::size_t> widths;
  for (auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i].text = Printable(row[i].text);
      widths[i] = std::max(widths[i], DisplayWidth(row[i].text));
    }
  }
  const std::size_t dropped = table.fit ? Fit(widths, terminal_.width - indent + kGap) : 0;
  for (const auto& row : rows) {
    text_.append(indent, ' ');
    for (std::size_t i = 0; i < std::min(row.size(), widths.size()); ++i) {
      const std::string cell = Ellipsize(row[i].text, widths[i]);
      const std::size_t padding = widths[i] - std::min(widths[i], DisplayWidth(cell));
      const bool right = std::ranges::count(table.right_aligned, i) > 0;
      text_.append(right ? padding : 0, ' ');
      Put(cell, row[i].tone);
      text_.append(kGap + (right ? 0 : padding), ' ');
    }
    Line();
  }
  if (dropped > 0)
    Line({std::string(indent, ' '), {"and " + Counted(dropped, "more column"), Tone::kDim}});
}

void Page::Explain(const Span& label, const Problem& problem) {
  Line({label, ": ", problem.detail});
  if (!problem.remedy.empty()) Line({"  ", problem.remedy});
}

}  // namespace pipewhy
