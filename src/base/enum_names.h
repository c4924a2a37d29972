#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pipewhy {

/// An enum that users see. `Spellings(E)` returns an array of its names, in the order of its
/// values.
template <typename E>
concept NamedEnum = requires(E value) { Spellings(value); };

template <NamedEnum E>
constexpr std::string_view Name(E value) {
  return Spellings(value)[static_cast<std::size_t>(value)];
}

template <NamedEnum E>
std::vector<std::string> Names() {
  constexpr auto kNames = Spellings(E{});
  return {kNames.begin(), kNames.end()};
}

template <NamedEnum E>
std::optional<E> FromName(std::string_view name) {
  constexpr auto kNames = Spellings(E{});
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    if (name == kNames[i]) return static_cast<E>(i);
  }
  return std::nullopt;
}

}  // namespace pipewhy
