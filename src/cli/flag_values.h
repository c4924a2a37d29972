#pragma once

// Reading the values of flags. A bad one throws INVALID_ARGUMENT, and the parser adds the flag's
// name.

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace pipewhy {

Error Refuse(const std::string& value, std::string remedy);

/// "a, b or c".
std::string Alternatives(std::vector<std::string> choices);

template <NamedEnum E>
E Choose(const std::string& value, const std::vector<std::string>& allowed = Names<E>()) {
  const auto choice = FromName<E>(value);
  if (!choice || !Contains(allowed, value)) throw Refuse(value, Suggest(value, allowed));
  return *choice;
}

std::uint64_t CountOf(const std::string& value, std::uint64_t least);

/// Of a size such as 512MiB.
std::uint64_t BytesIn(const std::string& value);

/// Of a period such as 36h, 90d or 1y6w.
std::uint64_t SecondsOf(const std::string& value);

/// Names separated by commas. A comma within a name follows a backslash.
void AddNames(const std::string& value, std::vector<std::string>& names);

}  // namespace pipewhy
