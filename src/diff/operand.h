#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "model/batch.h"
#include "model/description.h"
#include "model/digest.h"
#include "model/row_set.h"
#include "model/snapshot.h"

namespace pipewhy {

/// Sinks are called in row order, one call at a time.
using HashSink = std::function<void(std::span<const RowHash>)>;
using RowSink = std::function<void(const Batch&)>;

struct HashedTable {
  Description description;
  Digest digest;
};

/// Records that can be read more than once, the same each time.
class Table {
 public:
  virtual ~Table() = default;

  /// An open schema may yet grow. `first_batch`, if given, stays null when there are no rows.
  virtual Description Preview(Batch* first_batch) = 0;
  /// `sink` may be empty.
  virtual HashedTable Hash(const HashPlan& plan, const HashSink& sink) = 0;
  /// Passes on the rows in the set.
  virtual void Fetch(const RowSet& rows, const RowSink& sink) = 0;
  /// Fetch, for a caller that needs only these columns. Others may come too.
  virtual void FetchColumns(const RowSet& rows, const std::vector<std::string>& /*columns*/,
                            const RowSink& sink) {
    Fetch(rows, sink);
  }
};

/// One side of a comparison. It has a failure, or else a snapshot or a table or both.
struct Operand {
  std::string name;
  std::optional<Problem> failure;
  std::shared_ptr<const Snapshot> snapshot;
  std::shared_ptr<Table> table;                      // If there are values.
  std::function<void(const HashSink&)> read_hashes;  // If the snapshot retains row hashes.
};

}  // namespace pipewhy
