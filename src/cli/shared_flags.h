#pragma once

// The flags that several commands have.

#include <string>
#include <vector>

#include "cli/flags.h"

namespace pipewhy {

/// `for_two_sides` adds --old and --new.
FlagGroup ReadingFlags(bool for_two_sides);
FlagGroup HubFlags();
FlagGroup EqualityFlags(bool with_tolerances);
FlagGroup CommonFlags(const std::vector<std::string>& formats = {"text", "json"});

Flag ProfileFlag();
Flag LimitFlag(const std::string& help);
Flag NoFindingsFlag();
Flag RowsToFlag(const std::string& help);

}  // namespace pipewhy
