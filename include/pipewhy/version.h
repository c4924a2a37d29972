#pragma once

#include <string_view>

namespace pipewhy {

/// The release, as MAJOR.MINOR.PATCH.
std::string_view Version();

}  // namespace pipewhy
