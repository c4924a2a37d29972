#include "base/json.h"

#include <nlohmann/json.hpp>

#include <map>

#include "base/error.h"

namespace pipewhy {
namespace {

Json Sorted(const Json& json) {
  if (!json.is_structured()) return json;
  Json sorted = json.is_array() ? Json::array() : Json::object();
  if (json.is_array()) {
    for (const Json& item : json) sorted.push_back(Sorted(item));
    return sorted;
  }
  std::map<std::string, const Json*> members;
  for (const auto& member : json.items()) members[member.key()] = &member.value();
  for (const auto& [key, value] : members) sorted[key] = Sorted(*value);
  return sorted;
}

}  // namespace

std::string Dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string DumpSorted(const Json& json) { return Dump(Sorted(json)); }

Json ParseUnordered(std::string_view text) {
  // The conversion recurses, so a damaged file could overflow the stack.
  constexpr int kDeepest = 1000;
  const auto json = nlohmann::json::parse(text);
  std::vector<std::pair<const nlohmann::json*, int>> open{{&json, 0}};
  while (!open.empty()) {
    const auto [value, depth] = open.back();
    open.pop_back();
    if (depth > kDeepest) throw Error(Reason::kMalformedInput, "the JSON is nested too deep");
    for (const auto& item : *value) {
      if (item.is_structured()) open.emplace_back(&item, depth + 1);
    }
  }
  return json;
}

}  // namespace pipewhy
