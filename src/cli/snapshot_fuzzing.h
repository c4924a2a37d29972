#pragma once

// What the fuzz targets of manifests and exports share. A snapshot that is not refused must be fit
// to compare and to report.

#include <cstdlib>

#include "diff/compare.h"
#include "report/json.h"
#include "report/text.h"

namespace pipewhy {

/// `read` returns the snapshot as an operand.
template <typename Read>
void FuzzSnapshot(Read read) {
  Operand operand;
  try {
    operand = read();
  } catch (const Error& error) {
    if (error.reason() != Reason::kStoreDamaged && error.reason() != Reason::kStoreTooNew)
      std::abort();
    return;
  }
  Page page({});
  const HistoryEntry entry{*operand.snapshot};
  Write(entry, page);
  ToJson(entry);

  Snapshot changed = *operand.snapshot;
  changed.digest.sum += 1;
  Operand other = operand;
  other.snapshot = std::make_shared<Snapshot>(changed);
  for (const Operand& newer : {operand, other}) {
    const DiffResult result = Compare({operand, newer}, {.criteria = {.lenient = true}}).result;
    for (const Problem& unknown : result.unknowns) {
      if (unknown.reason == Reason::kInternalError) std::abort();
    }
    if (newer.snapshot != operand.snapshot && changed.digest.rows > 0 &&
        result.verdict == Verdict::kSame) {
      std::abort();
    }
    Write(result, page);
    ToJson(result);
  }
}

}  // namespace pipewhy
