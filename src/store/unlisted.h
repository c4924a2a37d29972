#pragma once

// A snapshot is unlisted if it has a manifest, but no scan's record names it. That is so for a
// moment in each scan and prune, and for good if they are killed. So they announce it first, with
// an empty file, and an unlisted snapshot without such a notice shows that a record was lost.

#include <set>
#include <string>

#include "store/store.h"

namespace pipewhy {

/// In place of an ID, for a prune, which may unlist a great many.
inline constexpr const char* kAnySnapshot = "any";

/// The IDs that have a notice.
std::set<std::string> Notices(const Store& store);

std::string NoticePath(const Store& store, const std::string& id);

/// Creates a notice. It is durable once the result has been published.
[[nodiscard]] Store::Move GiveNotice(const Store& store, const std::string& id);

}  // namespace pipewhy
