#include "report/wording/incidents.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "report/text.h"
#include "report/text/findings.h"

namespace pipewhy {
namespace {

constexpr std::size_t kMostLines = 40;

void WriteIncident(const Investigation& investigation, const Incident& incident, Page& page) {
  const std::size_t indent = investigation.target ? 0 : 3;
  TextTable tree;
  for (const TreeLine& line : incident.tree) {
    if (tree.rows.size() == kMostLines) break;
    tree.rows.push_back({Branch(line), StatusWord(investigation.datasets.at(line.name)),
                         LineText(investigation, incident, line)});
  }
  page.Table(tree, indent);
  if (incident.tree.size() > kMostLines) {
    page.Paragraph(Counted(incident.affected.size(), "dataset") + " changed downstream in all.",
                   indent, Tone::kDim);
  }
  for (const auto& sentence : Grounds(investigation, incident)) {
    page.Line();
    page.Paragraph(sentence, indent);
  }
}

}  // namespace

void Write(const Investigation& investigation, Page& page, std::uint64_t limit) {
  const auto& datasets = investigation.datasets;
  page.Paragraph(Headline(investigation), 0, Tone::kBold);
  if (investigation.target) WriteTotals(*datasets.at(*investigation.target).diff, page);
  const std::size_t shown = ShownIncidents(investigation, limit);
  for (std::size_t i = 0; i < shown; ++i) {
    const Incident& incident = investigation.incidents[i];
    page.Line();
    if (!investigation.target) {
      page.Paragraph(fmt::format("{}. {}: {}", i + 1, incident.origin,
                                 WhatHappened(datasets.at(incident.origin))),
                     0);
      page.Line();
    }
    WriteIncident(investigation, incident, page);
  }
  page.Line();
  for (const Span& remark : Remarks(investigation, shown))
    page.Paragraph(remark.text, 0, remark.tone);
  const LineageContext& context = investigation.context;
  page.Line({{ContextText(context), context.incomplete.empty() ? Tone::kDim : Tone::kYellow}});
  const auto& unknowns = investigation.unknowns;
  for (std::size_t i = 0; i < std::min(unknowns.size(), kMostLines); ++i)
    page.Explain({"unknown", Tone::kYellow}, unknowns[i]);
  if (unknowns.size() > kMostLines) page.Line({"--format json lists the other unknowns."});
}

void Write(const CheckResult& result, Page& page) {
  for (const SourceCheck& check : result.sources) {
    if (check.status <= CheckStatus::kAllowed) continue;
    const bool failed = check.status == CheckStatus::kFailed;
    page.Line({{check.source, Tone::kBold},
               " ",
               {failed ? "failed" : "could not be checked", failed ? Tone::kRed : Tone::kYellow},
               check.objection.empty() ? "" : ": " + check.objection});
    page.Line();
    Write(check.diff, page);
    page.Line();
  }
  if (result.status() > CheckStatus::kAllowed) page.Line({Headline(result)});
}

}  // namespace pipewhy
