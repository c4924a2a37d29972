#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/arguments.h"

namespace pipewhy {

struct Flag {
  std::string names;  // Such as "-k,--key".
  std::string value;  // What the help calls its value. Empty if it takes none.
  std::string help;
  /// Called each time that the flag is given.
  std::function<void(const std::string& value, Arguments&)> apply;
};

struct FlagGroup {
  std::string title;
  std::vector<Flag> flags;
};

struct CommandSyntax {
  std::string name;
  std::string summary;
  std::string operands;  // As the usage line shows them.
  std::size_t least_operands = 0;
  std::size_t most_operands = 0;
  std::vector<FlagGroup> groups;
  std::string examples;
};

/// The whole command line, as data.
const std::vector<CommandSyntax>& Commands();

}  // namespace pipewhy
