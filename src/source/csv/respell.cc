#include "source/csv/respell.h"

#include <array>
#include <ctime>

#include "base/text.h"
#include "model/temporal.h"

namespace pipewhy::csv {
namespace {

bool TakeGroupMark(std::string_view& text) {
  for (const std::string_view mark : {".", " ", "\u00a0", "\u202f"}) {
    if (!text.starts_with(mark)) continue;
    text.remove_prefix(mark.size());
    return true;
  }
  return false;
}

/// "-1.234,5" as "-1234.5".
std::optional<std::string> WithDecimalPoint(std::string_view cell) {
  std::string number = cell.starts_with('-') ? "-" : "";
  cell.remove_prefix(number.size());
  const std::string_view first = TakeDigits(cell);
  if (first.empty() || cell.empty()) return std::nullopt;
  number += first;
  while (TakeGroupMark(cell)) {
    const std::string_view group = TakeDigits(cell);
    if (group.size() != 3 || first.size() > 3 || first[0] == '0') return std::nullopt;
    number += group;
  }
  if (cell.starts_with(',')) {
    cell.remove_prefix(1);
    const std::string_view fraction = TakeDigits(cell);
    if (fraction.empty()) return std::nullopt;
    number.append(".").append(fraction);
    const bool exponent = cell.size() > 1 && (cell[0] == 'e' || cell[0] == 'E') &&
                          cell.find_first_not_of("+-0123456789", 1) == std::string_view::npos;
    if (exponent) return number.append(cell);
  }
  return cell.empty() ? std::optional(number) : std::nullopt;
}

std::optional<std::string> AsIsoDate(std::string_view cell, const std::string& format) {
  constexpr std::size_t kLongest = 64;
  if (cell.size() > kLongest || cell != Trim(cell)) return std::nullopt;
  const std::string text(cell);
  std::tm parts{.tm_hour = -1, .tm_mday = 1};
  if (strptime(text.c_str(), format.c_str(), &parts) != text.c_str() + text.size()) return {};
  // Without separators, a number that is a digit short would also pass for a date.
  std::array<char, 2 * kLongest> written{};
  if (ParseCount(cell) &&
      strftime(written.data(), written.size(), format.c_str(), &parts) != cell.size())
    return {};
  const auto day = DayNumber(parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday);
  if (!day || parts.tm_sec > 59) return std::nullopt;
  if (parts.tm_hour < 0) return FormatTemporal({Value::Kind::kDate, *day});
  const bool zoned = format.find("%z") != std::string::npos;
  const int time = (parts.tm_hour * 60 + parts.tm_min) * 60 + parts.tm_sec;
  return FormatTemporal({zoned ? Value::Kind::kInstant : Value::Kind::kTimestamp,
                         *day * kSecondsPerDay + time - parts.tm_gmtoff});
}

}  // namespace

std::optional<std::string> Respell(std::string_view cell, const TextOptions& options) {
  for (const auto& format : options.date_formats) {
    if (auto date = AsIsoDate(cell, format)) return date;
  }
  return options.decimal_comma ? WithDecimalPoint(cell) : std::nullopt;
}

}  // namespace pipewhy::csv
