#pragma once

// corbt/enron-emails: a Hub dataset whose files, fields and number of records are checked.

#include <cstdint>
#include <memory>
#include <string>

#include "model/source_spec.h"
#include "source/hub/manifest.h"
#include "source/parts.h"

namespace pipewhy {

class Input;
class Reader;

inline constexpr const char* kEnronKind = "enron";
/// The revision that the documentation describes.
inline constexpr const char* kEnronRevision = "cfc06c758093d90993abce1a43668fb7357258a6";
inline constexpr std::int64_t kEnronBatchRows = 128;

/// The preset, with its default bounds. It still needs a commit as `source_version`.
SourceSpec EnronSpec();

/// Throws unless the files are a whole set of shards. Says in `revision` what a read must find.
void CheckEnronRevision(const HubManifest& manifest, Revision& revision);

/// Reads a Parquet shard that has just the nine fields, in batches of at most kEnronBatchRows.
/// Its dates are instants in UTC, whether or not the file gives the zone.
std::unique_ptr<Reader> OpenEnron(Input& input);

}  // namespace pipewhy
