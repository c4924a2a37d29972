#pragma once

#include <string>

namespace pipewhy::html {

/// Isolates each stretch of right-to-left script within an English sentence. Otherwise a browser
/// turns what lies between two of them around, and "old → new" reads as its opposite.
std::string KeptLeftToRight(std::string text);

}  // namespace pipewhy::html
