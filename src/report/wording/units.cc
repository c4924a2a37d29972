#include "report/wording/units.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"

namespace pipewhy {

std::string SizeText(std::uint64_t bytes) {
  if (bytes < 1024) return Counted(bytes, "byte");
  constexpr std::array kUnits{"KiB", "MiB", "GiB", "TiB"};
  double size = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; size >= 1024 && unit + 1 < kUnits.size(); ++unit) size /= 1024;
  return fmt::format("{:.{}f} {}", size, size < 100 ? 1 : 0, kUnits.at(unit));
}

std::string TimeText(const std::string& captured_at) {
  std::string time = captured_at.substr(0, 19);
  if (time.size() > 10) time[10] = ' ';
  return time;
}

}  // namespace pipewhy
