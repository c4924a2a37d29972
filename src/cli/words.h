#pragma once

// Telling the words of a command line apart, for the parser and for completion alike.

#include <string>
#include <vector>

#include "cli/syntax.h"

namespace pipewhy {

using Words = std::vector<std::string>;

/// The position of the word that should name the command, which flags may come before.
/// The number of words if there is none.
std::size_t CommandPosition(const Words& words);

/// Removes the command's name. Null if there is none, or it is unknown.
const CommandSyntax* TakeCommand(Words& words);

struct GivenFlag {
  const Flag* flag = nullptr;
  std::string value;  // For a flag that takes none, what it was given all the same.
};

struct SortedWords {
  std::vector<GivenFlag> flags;  // In the order given.
  Words operands;
  Words unknown_flags;
  const Flag* unfinished = nullptr;  // The last word, if it is a flag that lacks its value.
  bool flags_ended = false;          // By "--".
};

/// Judges nothing, and throws nothing.
SortedWords SortWords(const CommandSyntax& command, const Words& words);

}  // namespace pipewhy
