#include "report/html/direction.h"

#include <utf8proc.h>

#include <algorithm>
#include <utility>

#include "base/unicode.h"

namespace pipewhy::html {

std::string KeptLeftToRight(std::string text) {
  const auto is_latin = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
  if (IsAscii(text) ||
      (std::ranges::none_of(text, is_latin) && text.find("→") == std::string::npos))
    return text;
  // U+2067 and U+2069, which compilers refuse to see apart.
  const std::string isolate{'\xe2', '\x81', '\xa7'};
  const std::string pop{'\xe2', '\x81', '\xa9'};
  std::string marked;
  std::size_t end = 0;  // In `marked`, of the last letter of a stretch that is still open.
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  for (std::ptrdiff_t at = 0, length = 0; at < std::ssize(text); at += length) {
    utf8proc_int32_t code = 0;
    length =
        std::max<std::ptrdiff_t>(utf8proc_iterate(bytes + at, std::ssize(text) - at, &code), 1);
    const auto kind = utf8proc_get_property(code)->bidi_class;
    const bool letter = kind == UTF8PROC_BIDI_CLASS_R || kind == UTF8PROC_BIDI_CLASS_AL ||
                        (end > 0 && kind == UTF8PROC_BIDI_CLASS_NSM);
    if (letter && end == 0) marked += isolate;
    if (!letter && end > 0 && code != ' ' && code != '_') marked.insert(std::exchange(end, 0), pop);
    marked.append(text, at, length);
    if (letter) end = marked.size();
  }
  return end > 0 ? marked.insert(end, pop) : marked;
}

}  // namespace pipewhy::html
