#pragma once

#include <string>
#include <string_view>

namespace pipewhy {

/// One field of a CSV file, which reads back as just this text.
std::string ExactField(std::string_view text);

/// One field that a spreadsheet shows as text, and does not run as a formula. A terminal shows it
/// too.
std::string SpreadsheetField(std::string_view text);

}  // namespace pipewhy
