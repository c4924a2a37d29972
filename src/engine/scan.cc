#include "engine/scan.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "base/text.h"
#include "diff/find_key.h"
#include "engine/lineage.h"
#include "engine/tables.h"
#include "model/temporal.h"
#include "store/refs.h"

namespace pipewhy {
namespace {

std::string Now() {
  const std::chrono::nanoseconds since = std::chrono::system_clock::now().time_since_epoch();
  return FormatTemporal(FromTicks(Value::Kind::kInstant, since.count(), kNanosPerSecond));
}

class Capturer {
 public:
  Capturer(const Workspace& workspace, const SourceConfig& source)
      : workspace_(workspace), source_(source), criteria_(source.criteria) {}

  Snapshot Run(const Staging& staging) {
    const SourceSpec& spec = source_.spec;
    Snapshot snapshot{.source = source_.name,
                      .source_id = source_.source_id,
                      .location = source_.written_path,
                      .captured_at = Now(),
                      .text_options = spec.text,
                      .lineage = source_.lineage,
                      .retention = source_.retention.value_or(Retention::kDataset),
                      .backend = workspace_.resources.backend,
                      .plan = {.profile = criteria_.profile.value_or(Profile::kStrict)}};
    if (spec.schema) snapshot.schema_descriptor = spec.schema->Descriptor();
    try {
      const auto table = std::make_shared<SourceTable>(spec, spec.path == "-" ? "stdin" : spec.path,
                                                       workspace_.resources);
      const HashPlan plan = Plan(table, snapshot.plan);
      PassResult captured =
          table->Capture(plan, {snapshot.retention, source_.sketch_bytes, staging.folder()});
      snapshot.plan = plan;
      snapshot.description = std::move(captured.description);
      snapshot.digest = std::move(captured.digest);
      snapshot.retained = std::move(captured.retained);
      snapshot.description.schema.ordered |= criteria_.ordered;
      for (const auto& [file, digest] : source_.lineage.code_files) {
        if (digest == kMissingCode)
          notes_.push_back(fmt::format("Its code, {}, was not found.", file));
      }
      for (const auto& note : notes_) snapshot.description.reading.Note(note);
    } catch (...) {
      const Error error = CurrentError();
      if (!error.LeavesUnknown()) throw Error(error);
      snapshot.failure = error.problem();
    }
    return snapshot;
  }

 private:
  HashPlan Plan(const std::shared_ptr<SourceTable>& table, HashPlan plan) {
    if (criteria_.key.empty() && !criteria_.auto_key && criteria_.columns.empty()) return plan;
    Schema schema = table->Preview(nullptr).schema;
    // A column that is named may first appear further down.
    if (schema.open && !Missing(schema).empty()) {
      schema = table->Hash({}, {}).description.schema;
    }
    if (schema.columns.empty()) return plan;
    ForgiveLostColumns(schema);
    Alignment alignment = Align({schema, schema}, {source_.name, source_.name}, criteria_, false);
    if (criteria_.auto_key) {
      const Operand operand{.table = table};
      const auto key = FindKey({operand, operand}, alignment,
                               {.criteria = criteria_, .threads = workspace_.resources.threads});
      if (key) alignment.key = {*key};
      if (!key) notes_.emplace_back("No column is unique, so there is no key.");
    }
    plan.key = alignment.key;
    for (const auto& name : alignment.ignored) plan.rules[name] = {name, plan.profile, false};
    if (criteria_.columns.only.empty()) return plan;
    plan.others_in_row = false;
    for (const ColumnPair& pair : alignment.pairs)
      plan.rules[pair.names.newer] = {pair.names.newer, plan.profile, true};
    return plan;
  }

  std::vector<std::string> Missing(const Schema& schema) const {
    std::vector<std::string> missing;
    for (const auto* names : {&criteria_.key, &criteria_.columns.only, &criteria_.columns.ignore}) {
      std::copy_if(names->begin(), names->end(), std::back_inserter(missing),
                   [&](const auto& typed) { return !MatchName(typed, schema.Names()); });
    }
    return missing;
  }

  /// A configured column that the source once had is lost, which is news. Any other is mistyped.
  void ForgiveLostColumns(const Schema& schema) {
    auto missing = Missing(schema);
    if (!criteria_.lenient || missing.empty()) return;
    const auto all = missing;
    WalkHistory(workspace_.store, source_.name, [&](std::uint64_t /*scan*/, const std::string& id) {
      const auto names = workspace_.store.Load(id).description.schema.Names();
      std::erase_if(missing,
                    [&](const auto& typed) { return MatchName(typed, names).has_value(); });
      return !missing.empty();
    });
    if (!missing.empty())
      RequireColumn(missing[0], schema.Names(), "sources." + source_.name, source_.spec.path);
    const auto lost = [&](const std::string& typed) { return Contains(all, typed); };
    if (std::ranges::any_of(criteria_.key, lost)) criteria_.key.clear();
    std::erase_if(criteria_.columns.only, lost);
    notes_.push_back(
        fmt::format("The configuration names {}, which the source no longer has.", Join(all)));
  }

  const Workspace& workspace_;
  const SourceConfig& source_;
  Criteria criteria_;
  std::vector<std::string> notes_;
};

void CheckTarget(const Config& config, const std::string& target) {
  // A missing file is an observation. A bare word is more likely a mistyped name.
  if (config.Find(target) != nullptr || target == "-" || IdentityOf(target) ||
      target.find_first_of("./*?[") != std::string::npos) {
    return;
  }
  throw Error(Reason::kInvalidArgument,
              fmt::format("there is no source or file named '{}'", target),
              config.sources.empty() ? "Name a file, or a configuration with --config."
                                     : Suggest(target, config.SourceNames()));
}

}  // namespace

std::vector<SourceConfig> SelectSources(const Workspace& workspace,
                                        const std::vector<std::string>& targets,
                                        const std::vector<ReadOption>& options) {
  std::vector<SourceConfig> sources;
  if (targets.empty()) {
    sources = workspace.config.sources;
    for (SourceConfig& source : sources) {
      for (const ReadOption& option : options) Apply(option, source.spec);
    }
  }
  std::set<std::string> seen;
  for (const auto& target : targets) {
    CheckTarget(workspace.config, target);
    SourceConfig source = workspace.SourceFor(target, options);
    if (seen.insert(source.name).second) sources.push_back(std::move(source));
  }
  if (sources.empty()) {
    throw Error(Reason::kInvalidArgument, "no source is named or configured",
                "Name a file, or run `pipewhy init` to write a configuration for the data here.");
  }
  return sources;
}

ScanResult Scan(const Workspace& workspace, const ScanRequest& request) {
  if (request.tag) CheckTagName(*request.tag);
  auto sources = SelectSources(workspace, request.targets, request.read_options);
  const bool pinned =
      std::ranges::count(request.read_options, "source_version", &ReadOption::name) > 0;
  if ((pinned || request.name) && sources.size() > 1) {
    throw Error(Reason::kInvalidArgument,
                fmt::format("{} applies to one source, but there are {}",
                            pinned ? "--source-version" : "--name", sources.size()));
  }
  if (request.name && request.name->empty())
    throw Error(Reason::kInvalidArgument, "--name is empty");
  if (request.name) sources[0].name = sources[0].source_id = *request.name;

  const LineageGraph lineage = SourceLineage(workspace);
  ScanResult result{.store = workspace.store.root(), .tag = request.tag};
  const Staging staging(workspace.store.root());  // Discarded unless committed.
  for (SourceConfig& source : sources) {
    source.criteria = Override(source.criteria, request.criteria);
    if (const auto known = lineage.find(source.name); known != lineage.end())
      source.lineage = known->second;
    if (request.retention) source.retention = request.retention;
    if (request.sketch_bytes) source.sketch_bytes = request.sketch_bytes;
    result.snapshots.push_back(Capturer(workspace, source).Run(staging));
  }
  result.number = workspace.store.Commit(staging, result.snapshots);
  if (request.tag) workspace.store.SetTag(*request.tag, result.snapshots);
  return result;
}

}  // namespace pipewhy
