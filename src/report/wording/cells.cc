#include "report/wording/cells.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"

namespace pipewhy {
namespace {

using Kind = Value::Kind;

}  // namespace

std::string KindName(const Value& value) {
  if (value.kind == Kind::kInteger) return "integer";
  if (value.kind == Kind::kDecimal) return "decimal";
  if (value.is_float()) return "float";
  return value.kind == Kind::kText ? "text" : "typed";
}

Span Shown(const Value& value, Tone tone) {
  if (value.missing()) return {value.kind == Kind::kNull ? "null" : "absent", Tone::kDim};
  const std::string text = ToText(value);
  const bool unclear =
      value.kind == Kind::kText &&
      (text.empty() || text != Trim(text) || text == "null" || text == "absent" || text[0] == '"');
  return {unclear ? '"' + text + '"' : text, tone};
}

Sides<Span> ShownApart(const Value& older, const Value& newer) {
  constexpr std::size_t kContext = 10;
  Sides<Span> shown{Shown(older, Tone::kRed), Shown(newer, Tone::kGreen)};
  std::string& a = shown.older.text;
  std::string& b = shown.newer.text;
  if (older.kind == Kind::kMasked || newer.kind == Kind::kMasked) return shown;
  if (a == b) {
    a += fmt::format(" ({})", KindName(older));
    b += fmt::format(" ({})", KindName(newer));
    return shown;
  }
  if (Printable(a) == Printable(b)) {
    const bool older_spells_it = std::ranges::count(a, '\\') > std::ranges::count(b, '\\');
    (older_spells_it ? a : b) += " (with a real backslash)";
    return shown;
  }
  const bool composed_apart = Nfc(a) == Nfc(b);
  const Sides<bool> composed{a == Nfc(a), b == Nfc(b)};
  std::size_t start = std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
  if (start > 2 * kContext && std::max(a.size(), b.size()) > 3 * kContext) {
    for (start -= kContext; start > 0 && ContinuesCharacter(a[start]);) --start;
    a.replace(0, start, "…");
    b.replace(0, start, "…");
  }
  for (const int side : kBothSides) {
    if (composed_apart && !composed[side]) shown[side].text += " (decomposed)";
  }
  return shown;
}

Span Clipped(const Span& span, std::size_t width) {
  return {Ellipsize(Printable(span.text), width), span.tone};
}

std::string Elided(const std::string& text, std::size_t width) {
  std::string printable = Printable(text);
  if (DisplayWidth(printable) <= width) return printable;
  const std::string head = Ellipsize(printable, width / 4);
  std::size_t tail = printable.size() - std::min(printable.size(), 4 * width);
  while (ContinuesCharacter(printable[tail]) ||
         DisplayWidth(head) + DisplayWidth(printable.substr(tail)) > width) {
    ++tail;
  }
  return head + printable.substr(tail);
}

Sides<std::array<std::string, 3>> AroundDifference(const std::string& older,
                                                   const std::string& newer) {
  std::size_t start = std::ranges::mismatch(older, newer).in1 - older.begin();
  while (start > 0 && (ContinuesCharacter(older[start]) || ContinuesCharacter(newer[start])))
    --start;
  std::size_t end = std::mismatch(older.rbegin(), older.rend() - static_cast<std::ptrdiff_t>(start),
                                  newer.rbegin(), newer.rend() - static_cast<std::ptrdiff_t>(start))
                        .first -
                    older.rbegin();
  while (end > 0 && ContinuesCharacter(older[older.size() - end])) --end;
  const auto split = [&](const std::string& text) {
    return std::array{text.substr(0, start), text.substr(start, text.size() - start - end),
                      text.substr(text.size() - end)};
  };
  return {split(older), split(newer)};
}

std::string Shown(const Cells& cells) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : cells)
    parts.push_back(fmt::format("{}={}", name, Shown(value).text));
  return Join(parts);
}

}  // namespace pipewhy
