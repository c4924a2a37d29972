#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/enum_names.h"
#include "base/error.h"
#include "base/json.h"

namespace pipewhy {

/// Reads the settings in one table of a configuration. A key that is unknown, missing or of the
/// wrong type is an INVALID_CONFIGURATION error that names it.
class Settings {
 public:
  /// `path` is the table's dotted name. `table` must outlive this object.
  Settings(const Json& table, std::string path, const std::vector<std::string>& known_keys);

  const Json* Find(std::string_view key) const;
  std::optional<std::string> Text(std::string_view key) const;
  std::optional<bool> Flag(std::string_view key) const;
  std::optional<std::uint64_t> Count(std::string_view key) const;
  /// A list of strings. One string stands for a list of one.
  std::optional<std::vector<std::string>> Texts(std::string_view key) const;
  std::optional<std::string> OneOf(std::string_view key,
                                   const std::vector<std::string>& choices) const;

  template <NamedEnum E>
  std::optional<E> Choice(std::string_view key) const {
    const auto name = OneOf(key, Names<E>());
    return name ? FromName<E>(*name) : std::nullopt;
  }

  /// Calls one of the getters above for a key that must be there.
  template <typename T>
  T Require(std::optional<T> (Settings::*get)(std::string_view) const, std::string_view key) const {
    auto value = (this->*get)(key);
    if (!value) throw Invalid(key, "is required");
    return *std::move(value);
  }

  std::string PathOf(std::string_view key) const;
  Error Invalid(std::string_view key, std::string_view complaint, std::string remedy = {}) const;

 private:
  const Json& table_;
  std::string path_;
};

}  // namespace pipewhy
