#pragma once

#include <string>
#include <string_view>

namespace pipewhy {

/// `text` with each character that could steer a terminal as a \u escape, as JSON spells it. Tabs,
/// line ends and all else stay as they are, for formats that are data but may be printed.
std::string WithoutControls(std::string_view text);

}  // namespace pipewhy
