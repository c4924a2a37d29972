#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "report/findings_text.h"
#include "report/graphs.h"
#include "report/text.h"

namespace pipewhy {
namespace {

constexpr std::size_t kMostTreeLines = 40;

Span StatusSpan(const DatasetState& state) {
  if (state.suspect) return {"suspect", Tone::kRed};
  constexpr std::array kTones{Tone::kDim, Tone::kRed, Tone::kPlain, Tone::kYellow, Tone::kYellow};
  return {std::string(Name(state.status)), kTones.at(static_cast<std::size_t>(state.status))};
}

/// Those that state a rule.
std::vector<const Finding*> Rules(const DiffResult& diff) {
  std::vector<const Finding*> rules;
  for (const Finding& finding : diff.findings) {
    const bool mere_count = finding.kind == FindingKind::kRowsAdded ||
                            (finding.kind == FindingKind::kRowsRemoved && finding.where.empty());
    if (finding.kind != FindingKind::kUnexplained && !mere_count) rules.push_back(&finding);
  }
  return rules;
}

void AddSchemaChanges(const SchemaChanges& schema, std::vector<std::string>& parts) {
  if (!schema.removed.empty()) parts.push_back("lost " + Listed(schema.removed, 3));
  if (!schema.added.empty()) parts.push_back("gained " + Listed(schema.added, 3));
  std::vector<std::string> names;
  names.reserve(schema.renamed.size());
  for (const Rename& rename : schema.renamed) names.push_back(rename.from + " to " + rename.to);
  if (!names.empty()) parts.push_back("renamed " + Listed(std::exchange(names, {}), 3));
  for (const Retype& retype : schema.retyped) names.push_back(retype.column);
  if (!names.empty()) parts.push_back("retyped " + Listed(names, 3));
}

std::string WhatHappened(const DatasetState& state) {
  const auto rules = Rules(*state.diff);
  return rules.empty() || !state.diff->schema.empty() ? Brief(*state.diff) : rules[0]->text;
}

class InvestigationWriter {
 public:
  InvestigationWriter(const Investigation& result, Page& page) : result_(result), page_(page) {}

  void Run(std::uint64_t limit) {
    page_.Paragraph(Headline(result_), 0, Tone::kBold);
    if (result_.target) WriteTotals(*State(*result_.target).diff, page_);
    const std::size_t shown =
        std::min<std::size_t>(result_.incidents.size(), result_.target ? 1 : limit);
    for (std::size_t i = 0; i < shown; ++i) {
      const Incident& incident = result_.incidents[i];
      page_.Line();
      if (!result_.target) {
        page_.Paragraph(
            fmt::format("{}. {}: {}", i + 1, incident.origin, WhatHappened(State(incident.origin))),
            0);
        page_.Line();
      }
      WriteIncident(incident, result_.target ? 0 : 3);
    }
    page_.Line();
    WriteOthers(shown);
    WriteStepChanges();
    if (!result_.not_ruled_out.empty())
      page_.Paragraph("Not ruled out: " + Join(result_.not_ruled_out, "; ") + ".", 0);
    page_.Line({{ContextText(result_.context),
                 result_.context.incomplete.empty() ? Tone::kDim : Tone::kYellow}});
    for (std::size_t i = 0; i < std::min(result_.unknowns.size(), kMostTreeLines); ++i) {
      page_.Explain({"unknown", Tone::kYellow}, result_.unknowns[i]);
    }
    if (result_.unknowns.size() > kMostTreeLines)
      page_.Line({"--format json lists the other unknowns."});
  }

 private:
  const DatasetState& State(const std::string& name) const { return result_.datasets.at(name); }

  void WriteIncident(const Incident& incident, std::size_t indent) {
    TextTable tree;
    for (const TreeLine& line : incident.tree) {
      if (tree.rows.size() == kMostTreeLines) break;
      const DatasetState& state = State(line.name);
      std::vector<std::string> recurring;
      for (const Recurrence& recurrence : incident.recurrences) {
        if (recurrence.dataset == line.name) recurring.push_back(recurrence.as);
      }
      const bool recoded = state.code_changes && !state.code_changes->empty();
      tree.rows.push_back({Branch(line), StatusSpan(state),
                           line.repeated ? Span("see above", Tone::kDim)
                                         : Span((recoded ? "code changed; " : "") +
                                                Brief(*state.diff, recurring))});
    }
    page_.Table(tree, indent);
    if (incident.tree.size() > kMostTreeLines) {
      page_.Paragraph(Counted(incident.affected.size(), "dataset") + " changed downstream in all.",
                      indent, Tone::kDim);
    }
    for (const auto& sentence : Grounds(incident)) {
      page_.Line();
      page_.Paragraph(sentence, indent);
    }
  }

  std::vector<std::string> Grounds(const Incident& incident) const {
    const DatasetState& state = State(incident.origin);
    std::vector<std::string> grounds;
    if (state.suspect && state.unread_inputs.size() == state.changed_inputs.size()) {
      grounds.push_back(
          fmt::format("Inferred from column lineage: {} changed, but in no column that {} reads.",
                      Listed(state.unread_inputs), incident.origin));
    } else if (state.suspect) {
      grounds.push_back(
          fmt::format("Inferred: the step of {} changed, and what it reads was only added to.",
                      incident.origin));
    }
    if (state.doubtful) {
      grounds.push_back(fmt::format(
          "Not all that {} reads is known and compared, so the change may come from further up.",
          incident.origin));
    }
    if (state.status == DatasetStatus::kOrigin && !state.lineage.inputs.empty() &&
        state.cycle.size() < 2) {
      std::vector<std::string> via;
      for (const LineageInput& input : state.lineage.inputs)
        via.insert(via.end(), input.via.begin(), input.via.end());
      grounds.push_back(
          fmt::format("Every {}input of {} is unchanged, so the change entered in its own step{}.",
                      state.cycle.empty() ? "" : "other ", incident.origin,
                      via.empty() ? "" : " or in one that is not captured: " + Listed(via)));
    }
    if (state.cycle.size() > 1)
      grounds.push_back(Listed(state.cycle) +
                        " form a cycle, and any of their steps may be the one.");
    return grounds;
  }

  void WriteOthers(std::size_t shown) {
    std::vector<std::string> others;
    std::vector<std::string> appended;
    for (std::size_t i = shown; i < result_.incidents.size(); ++i) {
      const std::string& origin = result_.incidents[i].origin;
      const DatasetState& state = State(origin);
      const bool only_rows = state.nature == Nature::kAppended && state.diff->schema.empty();
      only_rows ? appended.push_back(origin)
                : others.push_back(fmt::format("{} ({})", origin, Brief(*state.diff)));
    }
    if (!others.empty()) others = {Listed(others)};
    if (!appended.empty()) others.push_back(Listed(appended) + " (rows appended only)");
    if (!others.empty())
      page_.Paragraph(
          (result_.target ? "Other origins upstream: " : "Other origins: ") + Join(others, "; "),
          0);
    if (!result_.absorbed.empty())
      page_.Paragraph("Changed upstream without reaching it: " + Listed(result_.absorbed), 0);
  }

  void WriteStepChanges() {
    std::vector<std::string> code;
    std::vector<std::string> edges;
    for (const auto& [name, state] : result_.datasets) {
      if (state.code_changes && !state.code_changes->empty())
        code.push_back(fmt::format("{} ({})", name, Listed(*state.code_changes, 3)));
      if (!state.inputs_added.empty())
        edges.push_back(fmt::format("{} now reads {}", name, Listed(state.inputs_added)));
      if (!state.inputs_removed.empty())
        edges.push_back(fmt::format("{} no longer reads {}", name, Listed(state.inputs_removed)));
    }
    if (!code.empty()) page_.Paragraph("Code changed: " + Listed(code), 0, Tone::kYellow);
    if (!edges.empty()) page_.Paragraph("Lineage changed: " + Listed(edges), 0, Tone::kYellow);
  }

  const Investigation& result_;
  Page& page_;
};

}  // namespace

std::string Brief(const DiffResult& diff, const std::vector<std::string>& first) {
  if (diff.verdict == Verdict::kUnknown)
    return diff.unknowns.empty() ? "" : diff.unknowns[0].detail;
  std::vector<std::string> parts;
  AddSchemaChanges(diff.schema, parts);
  const RowCounts& rows = diff.rows;
  auto rules = Rules(diff);
  std::ranges::stable_partition(rules,
                                [&](const Finding* rule) { return Contains(first, rule->brief); });
  const auto told = [&](FindingKind kind) {
    std::uint64_t count = 0;
    for (const Finding* rule : rules) count += rule->kind == kind ? rule->rows : 0;
    return count;
  };
  std::vector<std::string> briefs;
  briefs.reserve(rules.size());
  for (const Finding* rule : rules)
    briefs.push_back(fmt::format("{} ({})", rule->brief, Counted(rule->rows, "row")));
  if (!briefs.empty()) parts.push_back(Listed(briefs, 2));

  const auto ruled = static_cast<std::size_t>(
      std::ranges::count(rules, FindingKind::kRowsRemoved, &Finding::kind) +
      std::ranges::count(rules, FindingKind::kDuplicated, &Finding::kind));
  std::vector<std::string> columns;
  columns.reserve(diff.columns.size());
  for (const ColumnChanges& column : diff.columns) columns.push_back(column.name);
  if (rows.changed > 0U && ruled == rules.size()) {
    parts.push_back(Counted(rows.changed.value_or(0), "row") + " changed" +
                    (columns.empty() ? "" : " in " + Listed(columns, 3)));
  }
  for (const Finding& finding : diff.findings) {
    if (finding.kind == FindingKind::kUnexplained && ruled < rules.size())
      parts.push_back(Grouped(finding.rows) + " unexplained");
  }
  const auto add_rest = [&](const Count& all, std::uint64_t covered, const char* what) {
    if (all > covered)
      parts.push_back(fmt::format("{} {}{}", Grouped(all.value_or(0) - covered),
                                  covered > 0 ? "more " : "", what));
  };
  add_rest(rows.removed, told(FindingKind::kRowsRemoved), "removed");
  add_rest(rows.added, told(FindingKind::kDuplicated), "added");
  if (diff.reordered == true) parts.emplace_back("rows in another order");
  if (!rows.added && rows.older != rows.newer) {
    parts.push_back(fmt::format("{} → {}", Grouped(rows.older.value_or(0)),
                                Counted(rows.newer.value_or(0), "row")));
  } else if (!rows.added && !diff.differing_columns.empty()) {
    parts.push_back(Listed(diff.differing_columns, 3) + " changed");
  }
  return parts.empty() && diff.verdict == Verdict::kDifferent ? "contents changed"
                                                              : Join(parts, "; ");
}

std::string Headline(const Investigation& investigation) {
  const auto& incidents = investigation.incidents;
  const std::string period =
      fmt::format("from {} to {}", investigation.refs.older, investigation.refs.newer);
  if (!investigation.target) {
    const auto count = [&](auto predicate) {
      return std::ranges::count_if(investigation.datasets, predicate);
    };
    const auto unavailable =
        count([](auto& entry) { return entry.second.status == DatasetStatus::kUnavailable; });
    const char* none = unavailable == 0 ? "No incidents" : "Could not tell";
    return fmt::format("{} {}: {} of {} changed{}.",
                       incidents.empty() ? none : Counted(incidents.size(), "incident"), period,
                       Grouped(count([](auto& entry) { return entry.second.changed(); })),
                       Counted(investigation.datasets.size(), "dataset"),
                       unavailable == 0
                           ? ""
                           : fmt::format(", and {} could not be compared", Grouped(unavailable)));
  }
  const std::string& target = *investigation.target;
  const DatasetState& state = investigation.datasets.at(target);
  if (state.status == DatasetStatus::kUnavailable)
    return fmt::format("{} could not be compared {}.", target, period);
  if (!state.changed() || incidents.empty())
    return fmt::format("{} {} {}.", target, state.changed() ? "changed" : "did not change", period);
  const DatasetState& first = investigation.datasets.at(incidents[0].origin);
  const char* verb = first.doubtful ? "The trail ends at" : "Start at";
  return fmt::format("{} changed. {} {}: {}.", target, verb, incidents[0].origin,
                     WhatHappened(first));
}

void Write(const Investigation& investigation, Page& page, std::uint64_t limit) {
  InvestigationWriter(investigation, page).Run(limit);
}

void Write(const CheckResult& result, Page& page) {
  std::size_t bad = 0;
  for (const SourceCheck& check : result.sources) {
    if (check.status <= CheckStatus::kAllowed) continue;
    ++bad;
    const bool failed = check.status == CheckStatus::kFailed;
    page.Line({{check.source, Tone::kBold},
               " ",
               {failed ? "failed" : "could not be checked", failed ? Tone::kRed : Tone::kYellow}});
    page.Line();
    Write(check.diff, page);
    page.Line();
  }
  if (bad == 0) return;
  page.Line({fmt::format("{} of {} did not pass against {}.", Grouped(bad),
                         Counted(result.sources.size(), "source"), result.against)});
}

}  // namespace pipewhy
