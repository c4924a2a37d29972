#pragma once

#include <string>
#include <string_view>

namespace pipewhy {

std::string Base64(std::string_view bytes);

}  // namespace pipewhy
