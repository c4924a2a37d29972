#pragma once

#include <cstdint>
#include <string>

namespace pipewhy {

/// Such as "512 bytes" or "1.5 MiB".
std::string SizeText(std::uint64_t bytes);
/// A time of capture, to the second.
std::string TimeText(const std::string& captured_at);

}  // namespace pipewhy
