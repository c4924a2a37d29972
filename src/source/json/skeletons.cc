#include "source/json/skeletons.h"

#include <algorithm>
#include <cctype>

namespace pipewhy::json {
namespace {

constexpr std::size_t kExponentDigits = 3;
constexpr std::uint64_t kMostExponent = 1000;

}  // namespace

Skeletons::Skeletons(std::string_view text, const Stops& stops, const Limits& limits)
    : text_(text.data()),
      stops_(stops),
      longest_string_(limits[Limit::kFieldBytes]),
      longest_number_(
          std::min({limits[Limit::kNumberBytes], limits[Limit::kDecimalExponent], kMostExponent})),
      exponents_(limits[Limit::kDecimalExponent] >= 2 * kMostExponent) {}

inline bool Skeletons::Follows(const Edge& edge, std::size_t at, std::size_t end) const {
  std::array<std::uint64_t, 3> words{};
  std::memcpy(words.data(), text_ + at, sizeof words);
  const std::uint64_t differing = ((words[0] ^ edge.head[0]) & edge.mask[0]) |
                                  ((words[1] ^ edge.head[1]) & edge.mask[1]) |
                                  ((words[2] ^ edge.head[2]) & edge.mask[2]);
  return differing == 0 && at + edge.size <= end &&
         (edge.size <= sizeof words || edge.text == std::string_view(text_ + at, edge.size));
}

inline std::size_t Skeletons::AfterString(std::size_t at) const {
  for (std::size_t stop = stops_.AfterPlainText(at + 1);; stop = stops_.AfterPlainText(stop)) {
    if (text_[stop] == '"') [[likely]]
      return stop - at < longest_string_ ? stop + 1 : 0;
    if (text_[stop] != '\\') return 0;
    const char* const escape = text_ + stop + 1;
    if (*escape == 'u') {
      const bool surrogate = (escape[1] | 0x20) == 'd' && escape[2] > '7';
      const auto is_hex = [](unsigned char c) { return std::isxdigit(c) != 0; };
      if (surrogate || !std::all_of(escape + 1, escape + 5, is_hex)) return 0;
    } else if (std::string_view("\"\\/bfnrt").find(*escape) == std::string_view::npos) {
      return 0;
    }
    stop += 2;
  }
}

inline std::size_t Skeletons::AfterNumber(std::size_t at) const {
  std::size_t first = at;
  if (text_[at] == '-') ++first;
  std::size_t end = stops_.AfterDigits(first);
  if (end == first || (text_[first] == '0' && end > first + 1)) return 0;
  if (text_[end] == '.') {
    first = end + 1;
    end = stops_.AfterDigits(first);
    if (end == first) return 0;
  }
  if ((text_[end] | 0x20) == 'e') [[unlikely]] {
    first = end + (text_[end + 1] == '-' || text_[end + 1] == '+' ? 2 : 1);
    end = stops_.AfterDigits(first);
    if (!exponents_ || end == first || end - first > kExponentDigits) return 0;
  }
  return end - at <= longest_number_ ? end : 0;
}

inline std::size_t Skeletons::AfterScalar(std::size_t at) const {
  if (text_[at] == '"') return AfterString(at);
  if (text_[at] <= '9') return AfterNumber(at);
  const std::string_view ahead(text_ + at, 5);
  if (ahead.starts_with("null") || ahead.starts_with("true")) return at + 4;
  return ahead == "false" ? at + 5 : 0;
}

[[gnu::flatten]] bool Skeletons::Read(std::string_view record, std::int64_t row) {
  std::size_t at = record.data() - text_;
  const std::size_t end = at + record.size();
  Found* next = found_.data();
  for (const Edge* edge = first_;;) {
    if (edge == nullptr) return false;
    std::size_t after = 0;
    if (Follows(*edge, at, end))
      after = edge->last ? at + edge->size : AfterScalar(at + edge->size);
    if (after == 0 || after > end || (edge->last && after < end)) [[unlikely]] {
      edge = edge->other;
      continue;
    }
    at += edge->size;
    *next = {edge, {text_ + at, after - at}};
    if (edge->column != nullptr || !edge->glue.empty()) ++next;
    if (edge->last || edge->enough) break;
    at = after;
    edge = edge->next;
  }
  for (const auto& [edge, scalar] : std::span(found_.data(), next)) {
    for (const Glue& glue : edge->glue) glue.column->Append(row, glue.text);
    if (edge->column != nullptr) edge->column->AppendQuickly(row, scalar);
  }
  return true;
}

void Skeletons::BeginLesson(std::string_view record, std::size_t enough) {
  still_wanted_ = enough;
  lesson_ = record;
  place_ = &first_;
  depth_ = 0;
  glue_.clear();
}

void Skeletons::LearnMember(OpenColumn* column, std::string_view json,
                            std::span<const Leaf> leaves) {
  std::size_t done = 0;
  const auto glue_up_to = [&](std::size_t offset) {
    if (column != nullptr && offset > done)
      glue_.push_back({column, std::string(json.substr(done, offset - done))});
  };
  if (column != nullptr) --still_wanted_;
  for (const Leaf& leaf : leaves) {
    glue_up_to(leaf.offset);
    // A nested value may go on in another record, so the first scalar after it is the end.
    const bool done_after = still_wanted_ == 0 && (column == nullptr || leaf.token == json);
    LearnEdge(leaf.token.begin(), false, column).enough = done_after;
    lesson_.remove_prefix(leaf.token.size());
    done = leaf.offset + leaf.token.size();
  }
  glue_up_to(json.size());
}

void Skeletons::EndLesson() { LearnEdge(lesson_.end(), true, nullptr); }

Skeletons::Edge& Skeletons::LearnEdge(const char* end, bool last, OpenColumn* column) {
  const std::string_view text(lesson_.begin(), end);
  lesson_.remove_prefix(text.size());
  while (*place_ != nullptr && ((*place_)->text != text || (*place_)->last != last))
    place_ = &(*place_)->other;
  if (*place_ == nullptr) {
    Edge& edge = edges_.emplace_back(Edge{.size = text.size(),
                                          .last = last,
                                          .column = column,
                                          .glue = glue_,
                                          .text = std::string(text)});
    const std::size_t bytes =
        text.copy(reinterpret_cast<char*>(edge.head.data()), sizeof edge.head);
    std::memset(edge.mask.data(), 0xff, bytes);
    *place_ = &edge;
  }
  Edge& edge = **place_;
  place_ = &edge.next;
  glue_.clear();
  if (++depth_ > found_.size()) found_.resize(2 * depth_);
  return edge;
}

}  // namespace pipewhy::json
