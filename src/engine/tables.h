#pragma once

#include <memory>
#include <string>

#include "engine/pass.h"
#include "engine/worker.h"
#include "engine/workspace.h"

namespace pipewhy {

/// A source as it is now. Its passes run in the worker if its format calls for that.
class SourceTable final : public Table {
 public:
  SourceTable(const SourceSpec& spec, const std::string& name, const Resources& resources);

  Description Preview(Batch* first_batch) override;
  HashedTable Hash(const HashPlan& plan, const HashSink& sink) override;
  void Fetch(const RowSet& rows, const RowSink& sink) override;
  void FetchColumns(const RowSet& rows, const std::vector<std::string>& columns,
                    const RowSink& sink) override;
  PassResult Capture(const HashPlan& plan, Retention retention, const Staging& staging);

 private:
  PassResult Run(const std::string& activity, Pass pass, PassSinks sinks);

  Resources resources_;
  Dataset dataset_;
  Worker worker_{dataset_};
};

/// These make a failure part of the operand, unless it is a mistake in the request.
Operand SourceOperand(const SourceSpec& spec, const std::string& name, const Resources& resources);
Operand SnapshotOperand(Snapshot snapshot, const std::string& name, const Workspace& workspace);

}  // namespace pipewhy
