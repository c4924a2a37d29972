#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pipewhy {

enum class Coverage : std::uint8_t { kComplete, kPartial, kUnknown };
constexpr auto Spellings(Coverage /*unused*/) {
  return std::to_array<std::string_view>({"COMPLETE", "PARTIAL", "UNKNOWN"});
}

/// What is known of where one dataset comes from. A root is complete and has no inputs.
struct Lineage {
  Coverage coverage = Coverage::kUnknown;
  std::vector<std::string> reasons{"UPSTREAM_LINEAGE_NOT_PROVIDED"};
  std::vector<std::string> inputs;

  static void Fields(auto& self, auto&& visit) {
    visit("coverage", self.coverage);
    visit("reasons", self.reasons);
    visit("inputs", self.inputs);
  }
};

}  // namespace pipewhy
