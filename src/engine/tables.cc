#include "engine/tables.h"

namespace pipewhy {
namespace {

Dataset Resolve(const SourceSpec& spec, const std::string& name, Progress* progress) {
  if (progress != nullptr) progress->Begin("Opening " + name);
  return Dataset::Resolve(spec, name, progress);
}

}  // namespace

SourceTable::SourceTable(const SourceSpec& spec, const std::string& name,
                         const Resources& resources)
    : SourceTable(Resolve(spec, name, resources.progress), resources) {}

SourceTable::SourceTable(Dataset dataset, const Resources& resources)
    : resources_(resources), dataset_(std::move(dataset)) {}

PassResult SourceTable::Run(const std::string& activity, Pass pass, PassSinks sinks) {
  pass.backend = resources_.backend;
  pass.threads = resources_.threads;
  sinks.progress = resources_.progress;
  if (sinks.progress != nullptr) sinks.progress->Begin(activity + dataset_.name, dataset_.bytes());
  return dataset_.format().in_worker ? worker_.Run(pass, sinks) : RunPass(dataset_, pass, sinks);
}

Description SourceTable::Preview(Batch* first_batch) {
  return Run("Opening ", {.preview = true, .send_rows = first_batch != nullptr},
             {.rows = [&](const Batch& batch) { *first_batch = batch; }})
      .description;
}

HashedTable SourceTable::Hash(const HashPlan& plan, const HashSink& sink) {
  PassResult result =
      Run("Reading ", {.plan = plan, .send_hashes = sink != nullptr}, {.hashes = sink});
  return {std::move(result.description), std::move(result.digest)};
}

void SourceTable::Fetch(const RowSet& rows, const RowSink& sink) {
  Run("Collecting rows of ", {.send_rows = true}, {.rows = sink, .selection = &rows});
}

void SourceTable::FetchColumns(const RowSet& rows, const std::vector<std::string>& columns,
                               const RowSink& sink) {
  Run("Checking findings in ", {.send_rows = true, .columns = columns},
      {.rows = sink, .selection = &rows});
}

PassResult SourceTable::Capture(const HashPlan& plan, const RetainOptions& retain) {
  return Run("Capturing ", {.plan = plan, .version = true, .retain = retain}, {});
}

Operand SourceOperand(const SourceSpec& spec, const std::string& name, const Resources& resources) {
  Operand operand{.name = name};
  try {
    operand.table = std::make_shared<SourceTable>(spec, name, resources);
  } catch (const Error& error) {
    if (!error.LeavesUnknown()) throw;
    operand.failure = error.problem();
  }
  return operand;
}

}  // namespace pipewhy
