#include "base/settings.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace pipewhy {

Settings::Settings(const Json& table, std::string path, const std::vector<std::string>& known_keys)
    : table_(table), path_(std::move(path)) {
  if (!table.is_object()) throw Error(Reason::kInvalidConfiguration, path_ + " must be a table");
  for (const auto& member : table.items()) {
    if (!Contains(known_keys, member.key())) {
      throw Invalid(member.key(), "is not a known setting", Suggest(member.key(), known_keys));
    }
  }
}

const Json* Settings::Find(std::string_view key) const {
  const auto found = table_.find(std::string(key));
  return found == table_.end() ? nullptr : &*found;
}

std::optional<std::string> Settings::Text(std::string_view key) const {
  const Json* value = Find(key);
  if (value == nullptr) return std::nullopt;
  if (!value->is_string()) throw Invalid(key, "must be text in quotes");
  return value->get<std::string>();
}

std::optional<bool> Settings::Flag(std::string_view key) const {
  const Json* value = Find(key);
  if (value == nullptr) return std::nullopt;
  if (!value->is_boolean()) throw Invalid(key, "must be true or false");
  return value->get<bool>();
}

std::optional<std::uint64_t> Settings::Count(std::string_view key) const {
  const Json* value = Find(key);
  if (value == nullptr) return std::nullopt;
  if (!value->is_number_integer() ||
      (!value->is_number_unsigned() && value->get<std::int64_t>() < 0)) {
    throw Invalid(key, "must be a whole number that is not negative");
  }
  return value->get<std::uint64_t>();
}

std::optional<std::vector<std::string>> Settings::Texts(std::string_view key) const {
  const Json* value = Find(key);
  if (value == nullptr) return std::nullopt;
  std::vector<std::string> texts;
  for (const Json& item : *value) {  // A scalar iterates over itself.
    if (value->is_object() || !item.is_string()) throw Invalid(key, "must be a list of texts");
    texts.push_back(item.get<std::string>());
  }
  return texts;
}

std::optional<std::string> Settings::OneOf(std::string_view key,
                                           const std::vector<std::string>& choices) const {
  auto text = Text(key);
  if (text && !Contains(choices, *text)) {
    throw Invalid(key, fmt::format("cannot be '{}'", *text), Suggest(*text, choices));
  }
  return text;
}

std::string Settings::PathOf(std::string_view key) const {
  return path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key);
}

Error Settings::Invalid(std::string_view key, std::string_view complaint,
                        std::string remedy) const {
  return {Reason::kInvalidConfiguration, fmt::format("{} {}", PathOf(key), complaint),
          std::move(remedy)};
}

}  // namespace pipewhy
