#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <string_view>

namespace pipewhy {

/// Objects keep their keys in the order written. Include <nlohmann/json.hpp> to look inside one.
using Json = nlohmann::ordered_json;

/// The text of `json`, compact unless `indent` is given. Bytes that are not UTF-8 are replaced.
std::string Dump(const Json& json, int indent = -1);

/// The compact text of `json` with every object's keys sorted: equal values give equal text.
std::string DumpSorted(const Json& json);

/// Parses into objects sorted by key. Json::parse takes quadratic time on an object with many.
Json ParseUnordered(std::string_view text);

}  // namespace pipewhy
