#include "cli/flag_values.h"

#include <fmt/core.h>

#include <map>

namespace pipewhy {

Error Refuse(const std::string& value, std::string remedy) {
  return {Reason::kInvalidArgument, fmt::format("cannot be '{}'", value), std::move(remedy)};
}

std::string Alternatives(std::vector<std::string> choices) {
  const std::string last = choices.back();
  choices.pop_back();
  return (choices.empty() ? "" : Join(choices) + " or ") + last;
}

std::uint64_t CountOf(const std::string& value, std::uint64_t least) {
  const auto count = ParseCount(value);
  if (!count || *count < least || *count > INT64_MAX)
    throw Refuse(value, fmt::format("Give a whole number, from {} up.", least));
  return *count;
}

std::uint64_t BytesIn(const std::string& value) {
  const auto bytes = ParseSize(value);
  if (!bytes) throw Refuse(value, "Give a whole number with a unit, such as 256KiB or 2GiB.");
  return *bytes;
}

std::uint64_t SecondsOf(const std::string& value) {
  constexpr std::uint64_t kDay = 86'400;
  // No "m": it is minutes to some and months to others, and a prune cannot be undone.
  static const std::map<std::string_view, std::uint64_t> kUnits{
      {"s", 1}, {"min", 60}, {"h", 3600}, {"d", kDay}, {"w", 7 * kDay}, {"y", 366 * kDay}};
  constexpr std::string_view kDigits = "0123456789";
  std::uint64_t seconds = 0;
  std::string_view rest = value;
  do {
    const std::string_view digits = rest.substr(0, rest.find_first_not_of(kDigits));
    rest.remove_prefix(digits.size());
    const auto unit = kUnits.find(rest.substr(0, rest.find_first_of(kDigits)));
    const auto count = ParseCount(digits);
    if (!count || *count > UINT32_MAX || unit == kUnits.end())
      throw Refuse(value, "Give a period such as 90d, in s, min, h, d, w or y.");
    seconds += *count * unit->second;
    rest.remove_prefix(unit->first.size());
  } while (!rest.empty());
  return seconds;
}

void AddNames(const std::string& value, std::vector<std::string>& names) {
  bool continued = false;
  for (std::string part : Split(value, ',')) {
    if (continued) {
      names.back().back() = ',';
      names.back() += part;
    } else {
      names.push_back(std::move(part));
    }
    continued = names.back().ends_with('\\');
  }
}

}  // namespace pipewhy
