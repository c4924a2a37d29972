#include "report/controls.h"

#include <fmt/core.h>

namespace pipewhy {

std::string WithoutControls(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = [&](std::size_t ahead) -> unsigned {
      return at + ahead < text.size() ? static_cast<unsigned char>(text[at + ahead]) : 0;
    };
    const bool c0 =
        byte(0) == 0x7f || (byte(0) < ' ' && byte(0) != '\t' && byte(0) != '\n' && byte(0) != '\r');
    const bool c1 = byte(0) == 0xc2 && byte(1) >= 0x80 && byte(1) <= 0x9f;
    if (c0 || c1) {
      safe += fmt::format("\\u{:04x}", byte(c1 ? 1 : 0));
      at += c1 ? 1 : 0;
    } else {
      safe += text[at];
    }
  }
  return safe;
}

}  // namespace pipewhy
