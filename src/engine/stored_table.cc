#include "engine/stored_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/pass.h"
#include "store/segments.h"

namespace pipewhy {
namespace {

/// The values that a snapshot retains.
class StoredTable final : public Table {
 public:
  StoredTable(std::shared_ptr<const Snapshot> snapshot, std::string name,
              const Workspace& workspace)
      : snapshot_(std::move(snapshot)),
        name_(std::move(name)),
        store_(workspace.store),
        resources_(workspace.resources) {}

  Description Preview(Batch* first_batch) override {
    const auto& segments = snapshot_->retained.values;
    if (first_batch != nullptr && !segments.empty()) {
      ReadValues(store_, segments.front(), [&](const Batch& batch) {
        if (!*first_batch) *first_batch = batch;
      });
    }
    return snapshot_->description;
  }

  HashedTable Hash(const HashPlan& plan, const HashSink& sink) override {
    if (WasTakenWith(plan)) {
      if (sink) ReadHashes(store_, *snapshot_, sink);
      return {snapshot_->description, snapshot_->digest};
    }
    PassResult result = Run({.plan = plan, .send_hashes = sink != nullptr}, {.hashes = sink});
    return {std::move(result.description), std::move(result.digest)};
  }

  void Fetch(const RowSet& rows, const RowSink& sink) override {
    Run({.send_rows = true}, {.rows = sink, .selection = &rows});
  }

  void FetchColumns(const RowSet& rows, const std::vector<std::string>& columns,
                    const RowSink& sink) override {
    Run({.send_rows = true, .columns = columns}, {.rows = sink, .selection = &rows});
  }

 private:
  bool WasTakenWith(const HashPlan& plan) const {
    const HashPlan& own = snapshot_->plan;
    const auto& columns = snapshot_->description.schema.columns;
    return std::is_permutation(own.key.begin(), own.key.end(), plan.key.begin(), plan.key.end()) &&
           std::all_of(columns.begin(), columns.end(), [&](const Column& column) {
             return own.RuleFor(column.name) == plan.RuleFor(column.name);
           });
  }

  PassResult Run(Pass pass, const PassSinks& sinks) const {
    pass.backend = resources_.backend;
    return RunPass([&](const BatchProcessor& process) { return Read(process); }, pass, sinks);
  }

  Description Read(const BatchProcessor& process) const {
    const auto& segments = snapshot_->retained.values;
    Progress* const progress = resources_.progress;
    std::uint64_t bytes = 0;
    for (const StoredObject& segment : segments) bytes += segment.bytes;
    if (progress != nullptr) progress->Begin("Reading " + name_, bytes);
    auto next = segments.begin();
    RunPipeline(segments.size() > 1 ? resources_.threads : 1, [&]() -> Task {
      if (next == segments.end()) return {};
      return [&, segment = *next++](const Yield& yield) {
        ReadValues(store_, segment, [&](const Batch& batch) { yield(process(batch)); });
        if (progress != nullptr) progress->Advance(segment.bytes);
      };
    });
    return snapshot_->description;
  }

  std::shared_ptr<const Snapshot> snapshot_;
  std::string name_;
  Store store_;
  Resources resources_;
};

}  // namespace

Operand SnapshotOperand(Snapshot snapshot, const std::string& name, const Workspace& workspace) {
  const auto shared = std::make_shared<const Snapshot>(std::move(snapshot));
  Operand operand{.name = name, .failure = shared->failure, .snapshot = shared};
  if (operand.failure) {
    operand.failure->detail = fmt::format("{} is unavailable: {}", name, operand.failure->detail);
    return operand;
  }
  if (shared->retention >= Retention::kRecord) {
    operand.read_hashes = [shared, store = workspace.store](const HashSink& sink) {
      ReadHashes(store, *shared, sink);
    };
  }
  if (shared->retention == Retention::kValue)
    operand.table = std::make_shared<StoredTable>(shared, name, workspace);
  return operand;
}

}  // namespace pipewhy
