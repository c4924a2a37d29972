#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/page.h"

namespace pipewhy::html {

/// A piece of a page. Whatever converts to one is escaped, so it may be anything that a user
/// supplied: only Tag and Verbatim make elements.
class Html {
 public:
  Html() = default;
  // NOLINTBEGIN(google-explicit-constructor): text is content, and content is written as lists.
  Html(std::string_view text);
  Html(const std::string& text) : Html(std::string_view(text)) {}
  Html(const char* text) : Html(std::string_view(text)) {}
  Html(const Span& span);
  // NOLINTEND(google-explicit-constructor)
  Html(std::initializer_list<Html> pieces);

  /// For the project's own constants.
  static Html Verbatim(std::string_view markup);

  Html& operator+=(const Html& other);
  bool empty() const { return markup_.empty(); }
  const std::string& markup() const { return markup_; }

 private:
  std::string markup_;
};

using Attributes = std::vector<std::pair<const char*, std::string>>;

/// An element. Its name may be followed by classes, as in "td.number".
Html Tag(std::string_view name, const Html& content = {}, const Attributes& attributes = {});

/// The class that colours a tone.
const char* ClassOf(Tone tone);

}  // namespace pipewhy::html
