#pragma once

#include <cstdlib>
#include <string_view>

namespace pipewhy {

/// The value of an environment variable, which is empty if it is not set.
inline std::string_view Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace pipewhy
