#include "engine/check.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/lists.h"
#include "base/text.h"
#include "diff/join.h"
#include "engine/moment.h"
#include "engine/tables.h"
#include "explain/explain.h"
#include "incident/nature.h"

namespace pipewhy {
namespace {

/// Whether the table starts with just the baseline's rows. This proves an append from a
/// fingerprint alone, and shows that order was kept where that counts.
bool StartsWithBaseline(const Sides<Operand>& operands, const DiffResult& diff) {
  HashPlan plan{.profile = diff.profile, .others_in_row = false};
  for (const Column& column : diff.schemas.older.columns) {
    plan.rules[column.name] = {column.name, diff.profile, !Contains(diff.ignored, column.name)};
  }
  const Operand& older = operands.older;
  if (!older.table && !std::ranges::all_of(plan.rules, [&](const auto& rule) {
        return older.snapshot->plan.RuleFor(rule.first) == rule.second;
      })) {
    return false;
  }
  const Digest baseline = older.table ? older.table->Hash(plan, {}).digest : older.snapshot->digest;
  Digest start;
  operands.newer.table->Hash(plan, [&](std::span<const RowHash> rows) {
    for (const RowHash& row : rows) {
      if (start.rows < baseline.rows) start.AddRows({&row.row, 1});
    }
  });
  return start.sum == baseline.sum && (!diff.ordered || start.ordered == baseline.ordered);
}

/// The baseline's keys are not kept, but its rows are the first ones of the table.
void CountDuplicates(Table& table, const DiffOptions& options, DiffResult& diff) {
  RowJoin join(true, options.memory_limit, 0);
  std::uint64_t room = diff.rows.older.value_or(0);
  table.Hash({.profile = diff.profile, .key = diff.key}, [&](std::span<const RowHash> rows) {
    const auto earlier = rows.first(std::min<std::uint64_t>(room, rows.size()));
    room -= earlier.size();
    join.SinkFor(0)(earlier);
    join.SinkFor(1)(rows);
  });
  const Matching matching = join.Finish(options.threads);
  for (const int side : kBothSides)
    diff.duplicates[side] = {matching.duplicates[side].keys, matching.duplicates[side].rows};
}

void ProveAppend(const Sides<Operand>& operands, const DiffOptions& options, DiffResult& diff) {
  try {
    if (!StartsWithBaseline(operands, diff)) {
      if (diff.ordered && diff.rows.added) diff.reordered = true;
      return;
    }
    diff.rows = {diff.rows.older, diff.rows.newer, RowsAffected(diff), 0, 0};
    diff.columns.clear();
    diff.unknowns.clear();
    if (diff.ordered) diff.reordered = false;
    if (!diff.key.empty() && !diff.duplicates.newer)
      CountDuplicates(*operands.newer.table, options, diff);
  } catch (const Error& error) {
    if (!error.LeavesUnknown()) throw;
    diff.verdict = Verdict::kUnknown;
    diff.unknowns = {error.problem()};
  }
}

}  // namespace

CheckResult Check(const Workspace& workspace, const CheckRequest& request) {
  const Config& config = workspace.config;
  if (config.sources.empty()) {
    throw Error(Reason::kInvalidArgument, "no sources are configured",
                "Run `pipewhy init`, or name a configuration with --config.");
  }
  const auto names = request.sources.empty() ? config.SourceNames() : request.sources;
  for (const auto& name : names) {
    if (config.Find(name) != nullptr) continue;
    throw Error(Reason::kInvalidArgument, fmt::format("there is no source '{}'", name),
                Suggest(name, config.SourceNames()));
  }
  const Moment baseline(workspace, request.against, true);
  CheckResult result{.against = request.against};
  for (const auto& name : names) {
    const SourceConfig& source = *config.Find(name);
    const Sides<Operand> operands{
        baseline.Open(name), SourceOperand(source.spec, source.spec.path, workspace.resources)};
    const DiffOptions options = workspace.OptionsFor(name, request.options);
    SourceCheck& check =
        result.sources.emplace_back(SourceCheck{.source = name, .allowed = source.allowed});
    AddMissing(check.allowed, request.allowed);
    check.diff = CompareAndExplain(operands, options).result;
    if (check.diff.verdict == Verdict::kDifferent &&
        Judge(check.diff, check.allowed) == CheckStatus::kUnknown) {
      ProveAppend(operands, options, check.diff);
    }
    check.status = Judge(check.diff, check.allowed);
  }
  return result;
}

}  // namespace pipewhy
