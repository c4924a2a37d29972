#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "report/html.h"
#include "report/html/comparison.h"
#include "report/html/document.h"
#include "report/html/graph.h"
#include "report/wording/diff.h"
#include "report/wording/incidents.h"

namespace pipewhy {
namespace html {
namespace {

std::string Capitalized(std::string text) {
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] += 'A' - 'a';
  return text;
}

Anchors AnchorsOf(const Investigation& investigation) {
  Anchors anchors;
  for (const auto& [name, state] : investigation.datasets) anchors.Add(name);
  return anchors;
}

Span VerdictOf(const Investigation& investigation) {
  const auto& target = investigation.target;
  if (target ? investigation.datasets.at(*target).changed() : !investigation.incidents.empty())
    return {"Changed", Tone::kRed};
  const bool unavailable = std::ranges::any_of(investigation.datasets, [&](const auto& entry) {
    return entry.second.status == DatasetStatus::kUnavailable && (!target || entry.first == target);
  });
  return unavailable ? Span("Unknown", Tone::kYellow) : Span("Unchanged", Tone::kGreen);
}

Html StepFacts(const DatasetState& state, const Anchors& anchors) {
  Html inputs;
  for (const LineageInput& input : state.lineage.inputs)
    inputs += {inputs.empty() ? "Reads " : ", ", anchors.To(input.from)};
  if (!inputs.empty()) inputs += ". ";
  const Lineage& lineage = state.lineage;
  return Tag("p.dim", {inputs, ContextText({lineage.coverage, lineage.reasons}), "."});
}

Html IncidentCard(const Investigation& investigation, const Incident& incident,
                  const Anchors& anchors) {
  constexpr std::size_t kOpeningLines = 15;
  constexpr std::size_t kDeepest = 12;
  Html lines;
  for (const TreeLine& line : incident.tree) {
    const std::string indent = fmt::format("--depth:{}", std::min(line.depth, kDeepest));
    lines += Tag("tr", {Tag("th.branch", {line.depth > 0 ? "└ " : "", anchors.To(line.name)},
                            {{"style", indent}}),
                        Tag("td", Badge(StatusWord(investigation.datasets.at(line.name)).text)),
                        Tag("td", LineText(investigation, incident, line))});
  }
  Html card = Filter({"step", incident.tree.size(), kOpeningLines}, Table({}, lines));
  for (const std::string& sentence : Grounds(investigation, incident)) card += Tag("p", sentence);
  if (investigation.target) return card;
  const std::string what = WhatHappened(investigation.datasets.at(incident.origin));
  const auto rank = &incident - investigation.incidents.data() + 1;
  return {Tag("h3", fmt::format("{}. {}: {}", rank, incident.origin, what)), card};
}

Html Incidents(const Investigation& investigation, std::size_t shown, const Anchors& anchors) {
  Html body;
  for (std::size_t i = 0; i < shown; ++i)
    body += IncidentCard(investigation, investigation.incidents[i], anchors);
  Html remarks;
  for (const Span& remark : Remarks(investigation, shown)) remarks += Tag("li", remark);
  return remarks.empty() ? body : Html{body, Tag("ul.notes", remarks)};
}

/// The first incident leads, then come the other origins, and the unchanged come last.
std::vector<DatasetEntry> EntriesOf(const Investigation& investigation, const Anchors& anchors) {
  const auto& incidents = investigation.incidents;
  std::map<std::string, std::size_t> ranks;
  if (!incidents.empty()) ranks.try_emplace(incidents[0].origin, 0);
  if (investigation.target) ranks.try_emplace(*investigation.target, 1);
  for (const Incident& incident : incidents) {
    ranks.try_emplace(incident.origin, ranks.size() + 1);
    if (&incident != incidents.data() || !investigation.target) continue;
    for (const TreeLine& line : incident.tree) ranks.try_emplace(line.name, ranks.size() + 1);
  }
  std::vector<DatasetEntry> entries;
  for (const auto& [name, state] : investigation.datasets) {
    const bool unchanged = state.status == DatasetStatus::kUnchanged;
    const auto rank = ranks.try_emplace(name, SIZE_MAX - (unchanged ? 0 : 1)).first->second;
    entries.push_back(
        {name, StatusWord(state).text, state.diff.get(), StepFacts(state, anchors), rank == 0});
  }
  std::ranges::stable_sort(entries, {},
                           [&](const DatasetEntry& entry) { return ranks[entry.name]; });
  return entries;
}

}  // namespace
}  // namespace html

using html::Html;

std::string ToHtml(const DiffResult& result) {
  return html::Render(
      {fmt::format("diff · {} → {}", result.sides.older.name, result.sides.newer.name),
       VerdictWord(result.verdict), html::Capitalized(VerdictText(result)), html::Overview(result),
       html::SectionsOf(result, html::Detail::kFull)});
}

std::string ToHtml(const CheckResult& result) {
  const Investigation origins = result.origins.value_or(Investigation());
  html::Anchors anchors = html::AnchorsOf(origins);
  const std::size_t shown = ShownIncidents(origins, kDefaultIncidents);
  std::vector<const SourceCheck*> checks;
  for (const SourceCheck& check : result.sources) {
    anchors.Add(check.source);
    checks.push_back(&check);
  }
  std::ranges::stable_sort(checks, std::greater(), [&](const SourceCheck* check) {
    return std::pair(check->status, shown > 0 && origins.incidents[0].origin == check->source);
  });
  std::vector<html::DatasetEntry> entries;
  for (const SourceCheck* check : checks) {
    const bool open = entries.empty() && check->status > CheckStatus::kAllowed;
    entries.push_back({check->source, std::string(Name(check->status)), &check->diff, {}, open});
  }
  const Span outcome = Outcome(result);
  return html::Render(
      {"check · against " + result.against,
       {html::Capitalized(outcome.text), outcome.tone},
       Headline(result),
       html::StatusTiles(entries),
       {{"lineage", "Lineage", html::LineageGraph(origins, shown, anchors)},
        {"incidents", "Where the changes entered", html::Incidents(origins, shown, anchors)},
        {"datasets", "Sources", html::DatasetList(entries, anchors)}}});
}

std::string ToHtml(const Investigation& investigation, std::uint64_t limit) {
  const auto& target = investigation.target;
  const html::Anchors anchors = html::AnchorsOf(investigation);
  const std::size_t shown = ShownIncidents(investigation, limit);
  const std::vector<html::DatasetEntry> entries = html::EntriesOf(investigation, anchors);
  const LineageContext& context = investigation.context;
  const Html summary{
      html::StatusTiles(entries),
      html::Tag(
          "p", Span(ContextText(context), context.incomplete.empty() ? Tone::kDim : Tone::kYellow)),
      investigation.conclusive
          ? Html()
          : html::Tag("p", {"This is not conclusive: see ",
                            html::Tag("a", "what is unknown", {{"href", "#unknowns"}}), "."})};
  return html::Render({fmt::format("{} · {} → {}", target ? "why " + *target : "incidents",
                                   investigation.refs.older, investigation.refs.newer),
                       html::VerdictOf(investigation),
                       Headline(investigation),
                       summary,
                       {{"lineage", "Lineage", html::LineageGraph(investigation, shown, anchors)},
                        {"incidents", target ? "From the origin" : "Incidents",
                         html::Incidents(investigation, shown, anchors)},
                        {"totals", "Totals",
                         target ? html::Totals(*investigation.datasets.at(*target).diff) : Html()},
                        {"unknowns", "Unknown", html::Unknowns(investigation.unknowns)},
                        {"datasets", "Datasets", html::DatasetList(entries, anchors)}}});
}

}  // namespace pipewhy
