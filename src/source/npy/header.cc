#include "source/npy/header.h"

#include <nlohmann/json.hpp>

#include <cctype>

#include "base/json.h"
#include "base/text.h"
#include "model/schema.h"
#include "model/value.h"

namespace pipewhy::npy {
namespace {

Error BadHeader() {
  return {Reason::kMalformedInput, "the header is not that of a NumPy array",
          "The file is damaged or was cut short."};
}

/// Takes a Python string literal, whose opening quote is first in `text`.
std::string TakeString(std::string_view& text, bool latin1) {
  std::string contents;
  std::size_t i = 1;
  for (; i < text.size() && text[i] != text[0]; ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '\\' && i + 1 < text.size() && (text[i + 1] == '\\' || text[i + 1] == text[0])) {
      contents += text[++i];
    } else if (latin1 && byte >= 0x80) {
      contents += {static_cast<char>(0xc0 | byte >> 6), static_cast<char>(byte & 0xbf)};
    } else {
      contents += text[i];
    }
  }
  if (i == text.size()) throw BadHeader();
  text.remove_prefix(i + 1);
  return contents;
}

/// The header is a Python literal, which is never evaluated: it is respelled as JSON.
Json ParseLiteral(std::string_view text, bool latin1) {
  constexpr int kDeepest = 40;
  std::string json;
  for (int depth = 0; !text.empty();) {
    const char c = text[0];
    if (c == '\'' || c == '"') {
      json += QuoteJson(TakeString(text, latin1));
      continue;
    }
    text.remove_prefix(1);
    if (c == '(' || c == '[' || c == '{') {
      if (++depth > kDeepest) throw BadHeader();
      json += c == '{' ? '{' : '[';
    } else if (c == ')' || c == ']' || c == '}') {
      --depth;
      if (json.ends_with(',')) json.pop_back();
      json += c == '}' ? '}' : ']';
    } else if (c != ' ' && c != 'L') {  // Python 2 wrote 3L.
      json += LowerAscii({&c, 1});
    }
  }
  return Json::parse(json);
}

std::vector<std::uint64_t> ParseShape(const Json& json) {
  std::vector<std::uint64_t> shape;
  for (const Json& extent : json.get_ref<const Json::array_t&>()) {
    if (!extent.is_number_unsigned()) throw BadHeader();
    shape.push_back(extent);
  }
  constexpr std::size_t kMostAxes = 64;
  if (shape.size() > kMostAxes) throw BadHeader();
  return shape;
}

Dtype ParseScalar(const std::string& text) {
  if (text.size() < 2 || std::string_view("<>|=").find(text[0]) == std::string_view::npos) {
    throw BadHeader();
  }
  if (text[1] == 'O') {
    throw Error(Reason::kUnsupportedType, "the array holds pickled Python objects",
                "Loading them would run code. Save the array with a fixed type.");
  }
  const std::size_t bracket = std::min(text.find('[', 2), text.size());
  const auto size = ParseCount(std::string_view(text).substr(0, bracket).substr(2));
  if (!size || std::isalpha(static_cast<unsigned char>(text[1])) == 0) throw BadHeader();
  return {.kind = text[1],
          .big_endian = text[0] == '>',
          .size = Product(*size, text[1] == 'U' ? 4 : 1),
          .unit = text.substr(bracket)};
}

Dtype ParseDtype(const Json& json) {
  if (json.is_string()) return ParseScalar(json);
  Dtype record{.kind = Dtype::kStruct};
  std::vector<std::string> names;
  for (const Json& field : json.get_ref<const Json::array_t&>()) {
    Dtype member = ParseDtype(field.at(1));
    auto shape = field.size() > 2 ? ParseShape(field[2]) : std::vector<std::uint64_t>();
    if (shape.size() > 4 || (member.size == 0 && !shape.empty())) throw BadHeader();
    for (; !shape.empty(); shape.pop_back()) {
      const std::uint64_t size = Product(member.size, shape.back());
      member = {
          .kind = Dtype::kSubarray, .size = size, .children = {member}, .count = shape.back()};
      if (size == 0 && shape.size() > 1) throw BadHeader();
    }
    member.name = field.at(0).is_array() ? field[0].at(1) : field[0];  // After a title.
    member.offset = record.size;
    record.size = Product(record.size + member.size, 1);
    if (member.name.empty()) continue;  // Padding.
    names.push_back(member.name);
    record.children.push_back(std::move(member));
  }
  CheckColumnNames(names);
  return record;
}

}  // namespace

std::uint64_t Product(std::uint64_t a, std::uint64_t b) {
  std::uint64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product) || product > kUnlimited) throw BadHeader();
  return product;
}

Header ReadHeader(ByteStream& stream, const Limits& limits) {
  const std::string start = stream.Read(8);
  if (start.size() < 8 || !start.starts_with("\x93NUMPY") || start[6] < 1 || start[6] > 3) {
    throw BadHeader();
  }
  const std::size_t length_bytes = start[6] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  stream.Read(reinterpret_cast<char*>(&length), length_bytes);
  limits.Check(Limit::kMetadataBytes, length, "the header");
  const std::string text = stream.Read(length);
  if (text.size() < length) throw BadHeader();
  try {
    const Json json = ParseLiteral(text, start[6] < 3);
    return {.dtype = ParseDtype(json.at("descr")),
            .fortran_order = json.at("fortran_order"),
            .shape = ParseShape(json.at("shape")),
            .data_offset = start.size() + length_bytes + length};
  } catch (const Json::exception&) {
    throw BadHeader();
  }
}

}  // namespace pipewhy::npy
