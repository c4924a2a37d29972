#pragma once

// Converts plain values to JSON and back. A struct takes part by listing its members:
//
//   static void Fields(auto& self, auto&& visit) { visit("name", self.name); }

#include <nlohmann/json.hpp>

#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "base/enum_names.h"
#include "base/error.h"
#include "base/hash128.h"
#include "base/json.h"

namespace pipewhy {

template <typename T, template <typename...> typename Template>
inline constexpr bool kIsA = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool kIsA<Template<Arguments...>, Template> = true;

template <typename T>
concept JsonScalar = std::is_same_v<T, std::string> || std::is_arithmetic_v<T>;

template <typename T>
Json Encode(const T& value) {
  if constexpr (std::is_same_v<T, Hash128>) {
    return ToHex(value);
  } else if constexpr (JsonScalar<T>) {
    return value;
  } else if constexpr (NamedEnum<T>) {
    return std::string(Name(value));
  } else if constexpr (kIsA<T, std::optional>) {
    return value ? Encode(*value) : Json();
  } else if constexpr (kIsA<T, std::vector>) {
    Json array = Json::array();
    for (const auto& item : value) array.push_back(Encode(item));
    return array;
  } else if constexpr (kIsA<T, std::map>) {
    Json object = Json::object();
    // The keys are known to be distinct, and a look-up would be linear.
    auto& members = object.get_ref<Json::object_t&>();
    members.reserve(value.size());
    for (const auto& [key, item] : value) members.emplace_back(key, Encode(item));
    return object;
  } else {
    Json object = Json::object();
    T::Fields(value, [&](const char* key, const auto& member) { object[key] = Encode(member); });
    return object;
  }
}

/// A member that `json` lacks keeps its default, so a later release may add members.
/// Throws STORE_TOO_NEW for a name that an enum lacks, since it may add those too. Throws another
/// Error or a Json::exception if `json` has another shape.
template <typename T>
T Decode(const Json& json) {
  T value{};
  if constexpr (std::is_same_v<T, Hash128>) {
    value = HashFromHex(json.get<std::string>());
  } else if constexpr (JsonScalar<T>) {
    json.get_to(value);
  } else if constexpr (NamedEnum<T>) {
    const auto named = FromName<T>(json.get<std::string>());
    if (!named)
      throw Error(Reason::kStoreTooNew,
                  Dump(json) + " is known only to a newer release of PipeWhy");
    value = *named;
  } else if constexpr (kIsA<T, std::optional>) {
    if (!json.is_null()) value = Decode<typename T::value_type>(json);
  } else if constexpr (kIsA<T, std::vector>) {
    for (const Json& item : json.get_ref<const Json::array_t&>()) {
      value.push_back(Decode<typename T::value_type>(item));
    }
  } else if constexpr (kIsA<T, std::map>) {
    for (const auto& [key, item] : json.get_ref<const Json::object_t&>()) {
      value[key] = Decode<typename T::mapped_type>(item);
    }
  } else {
    const auto& members = json.get_ref<const Json::object_t&>();
    T::Fields(value, [&]<typename Member>(const char* key, Member& member) {
      if (const auto it = members.find(key); it != members.end())
        member = Decode<Member>(it->second);
    });
  }
  return value;
}

}  // namespace pipewhy
