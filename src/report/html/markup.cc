#include "report/html/markup.h"

#include <algorithm>
#include <array>

#include "base/unicode.h"
#include "report/html/direction.h"

namespace pipewhy::html {

Html::Html(std::string_view text) {
  for (const char c : KeptLeftToRight(Printable(text))) {
    constexpr std::string_view kSpecial = "&<>\"";
    constexpr std::array kEntities{"&amp;", "&lt;", "&gt;", "&quot;"};
    const std::size_t special = kSpecial.find(c);
    special == std::string_view::npos ? markup_ += c : markup_ += kEntities.at(special);
  }
}

Html::Html(const Span& span)
    : Html(span.tone == Tone::kPlain ? Html(span.text)
                                     : Tag("span", span.text, {{"class", ClassOf(span.tone)}})) {}

Html::Html(std::initializer_list<Html> pieces) {
  for (const Html& piece : pieces) *this += piece;
}

Html Html::Verbatim(std::string_view markup) {
  Html html;
  html.markup_ = markup;
  return html;
}

Html& Html::operator+=(const Html& other) {
  markup_ += other.markup_;
  return *this;
}

Html Tag(std::string_view name, const Html& content, const Attributes& attributes) {
  const std::string element(name.substr(0, name.find('.')));
  std::string start = '<' + element;
  if (element.size() < name.size()) {
    std::string classes(name.substr(element.size() + 1));
    std::ranges::replace(classes, '.', ' ');
    start += " class=\"" + classes + '"';
  }
  for (const auto& [key, value] : attributes)
    start += std::string(" ") + key + "=\"" + Html(value).markup() + '"';
  if (element == "input" || element == "meta" || element == "link")
    return Html::Verbatim(start + '>');
  return Html::Verbatim(start + '>' + content.markup() + "</" + element + '>');
}

const char* ClassOf(Tone tone) {
  constexpr std::array kClasses{"plain", "strong", "dim", "bad", "good", "warn"};
  return kClasses.at(static_cast<std::size_t>(tone));
}

}  // namespace pipewhy::html
