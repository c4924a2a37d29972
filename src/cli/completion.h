#pragma once

// Shell completion. The scripts hold no knowledge of the command line: on each Tab they run
// `pipewhy __complete SHELL ...`, which is theirs alone and no part of the interface.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cli/words.h"

namespace pipewhy {

enum class Shell : std::uint8_t { kBash, kZsh, kFish };
constexpr auto Spellings(Shell /*unused*/) {
  return std::to_array<std::string_view>({"bash", "zsh", "fish"});
}

enum class Paths : std::uint8_t { kNone, kFolders, kFiles };
constexpr auto Spellings(Paths /*unused*/) {
  return std::to_array<std::string_view>({"none", "folders", "files"});
}

struct Candidate {
  std::string word;
  std::string description;
};

struct Completion {
  Paths paths = Paths::kNone;  // What the shell should offer beside the candidates.
  std::vector<Candidate> candidates;

  /// Leaves out a word with control characters, which could steer a terminal or end a line.
  void Add(const std::string& word, const std::string& description = {});
};

/// What could stand in the place of `current`, after the words `before`. Neither has the shell's
/// quoting. The candidates need not start with `current`, because shells have their own matching.
Completion Complete(Words before, const std::string& current);

/// Bash splits words at '=', ':' and '@', and quotes nothing itself. So this takes the raw line up
/// to the cursor and the end of it that bash will replace, and gives quoted replacements.
Completion CompleteForBash(std::string_view line, std::string_view replaced);

/// The answer to `pipewhy __complete`: the name of the Paths, then a line for each candidate, with
/// any description after a tab.
std::string AnswerShell(const Words& request);

}  // namespace pipewhy
