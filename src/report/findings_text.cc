#include "report/findings_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace pipewhy {
namespace {

constexpr std::size_t kMostFindings = 12;
constexpr std::size_t kMostTotals = 4;

bool StatesRule(const Finding& finding) {
  return finding.kind != FindingKind::kUnexplained && finding.kind != FindingKind::kRowsAdded &&
         finding.kind != FindingKind::kRowsRemoved;
}

bool IsNews(const Finding& finding) {
  return StatesRule(finding) || !finding.where.empty() || !finding.warnings.empty() ||
         (finding.kind == FindingKind::kUnexplained && finding.rows > 2);
}

bool IsZero(const std::string& number) {
  return number.find_first_not_of("-0.") == std::string::npos;
}

std::string GroupedDecimal(std::string number) {
  const std::size_t first = number.starts_with('-') ? 1 : 0;
  for (std::size_t at = std::min(number.find('.'), number.size()); at > first + 3;)
    number.insert(at -= 3, 1, ',');
  return number;
}

bool Moved(const Total& total) {
  return !IsZero(total.changed.amount) || !IsZero(total.added.amount) ||
         !IsZero(total.removed.amount);
}

void WriteTotal(const Total& total, Page& page) {
  page.Line({"  ",
             fmt::format("sum({})  {} → {}", total.column, GroupedDecimal(total.older),
                         GroupedDecimal(total.newer)),
             {total.not_numbers[0] + total.not_numbers[1] == 0
                  ? ""
                  : fmt::format("  (not numbers: {} → {})", Grouped(total.not_numbers[0]),
                                Counted(total.not_numbers[1], "cell")),
              Tone::kDim}});
  TextTable parts{.right_aligned = {0}};
  for (const auto& [part, noun] :
       {std::pair(&total.changed, "changed row"), std::pair(&total.added, "added row"),
        std::pair(&total.removed, "removed row"),
        std::pair(&total.within_tolerance, "tolerated row")}) {
    if (IsZero(part->amount)) continue;
    const std::string sign = part->amount.starts_with('-') ? "" : "+";
    parts.rows.push_back(
        {sign + GroupedDecimal(part->amount), {Counted(part->rows, noun), Tone::kDim}});
  }
  page.Table(parts, 4);
}

}  // namespace

void WriteFindings(const DiffResult& result, Page& page) {
  const auto& findings = result.findings;
  if (std::ranges::none_of(findings, IsNews)) return;
  page.Heading("Findings");
  std::size_t told = 0;
  for (auto next = findings.begin(); next != findings.end();) {
    if (told++ == kMostFindings) {
      const auto more = static_cast<std::uint64_t>(findings.end() - next);
      return page.Paragraph(fmt::format("and {} more in --format json", Grouped(more)), 2,
                            Tone::kDim);
    }
    const Finding& finding = *next++;
    page.Paragraph(finding.text, 2);
    std::vector<std::string> alongside;
    for (; next != findings.end() && next->same_rows_as; ++next) alongside.push_back(next->brief);
    if (!alongside.empty()) page.Paragraph("in the same rows: " + Join(alongside, "; "), 4);
    std::vector<std::string> ties;
    for (std::size_t i = 1; i < finding.where.size(); ++i) ties.push_back(finding.where[i].text);
    if (!ties.empty()) page.Paragraph("fits as well: " + Join(ties, "; "), 4, Tone::kDim);
    for (const auto& warning : finding.warnings)
      page.Paragraph("warning: " + warning, 4, Tone::kYellow);
  }
}

void WriteTotals(const DiffResult& result, Page& page) {
  std::vector<const Total*> moved;
  for (const Total& total : result.totals) {
    if (!total.identifier && Moved(total)) moved.push_back(&total);
  }
  if (moved.empty()) return;
  page.Heading("Totals", moved.size() > kMostTotals
                             ? fmt::format("first {} of {}", kMostTotals, Grouped(moved.size()))
                             : "");
  moved.resize(std::min(moved.size(), kMostTotals));
  for (const Total* total : moved) WriteTotal(*total, page);
}

}  // namespace pipewhy
