#include "cli/words.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <map>

namespace pipewhy {
namespace {

/// No argument can be this, so where it ends up tells what the next word would be.
constexpr std::string_view kNextWord{"\0", 1};

bool LooksLikeFlag(const std::string& word) { return word.size() > 1 && word[0] == '-'; }

bool TakesValue(const std::string& word) {
  return std::ranges::any_of(Commands(), [&](const CommandSyntax& command) {
    const Flag* flag = command.FindFlag(word);
    return flag != nullptr && flag->takes_value();
  });
}

/// In the reverse order, as CLI11 wants them.
Words ForParser(const Words& words) {
  Words prepared;
  const auto flags_end = std::ranges::find(words, "--");
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::string name = word->substr(0, word->find('='));
    if (word < flags_end && name.starts_with("--") && *word == name + '=' && TakesValue(name)) {
      prepared.insert(prepared.end(), {name, ""});  // CLI11 would take the next word.
    } else {
      prepared.push_back(*word);
    }
  }
  prepared.emplace_back(kNextWord);
  std::ranges::reverse(prepared);
  return prepared;
}

}  // namespace

std::size_t CommandPosition(const Words& words) {
  std::size_t at = 0;
  while (at < words.size() && LooksLikeFlag(words[at])) at += TakesValue(words[at]) ? 2 : 1;
  return std::min(at, words.size());
}

const CommandSyntax* TakeCommand(Words& words) {
  const CommandSyntax* command = nullptr;
  for (std::size_t at = CommandPosition(words); at < words.size(); at = CommandPosition(words)) {
    if (command != nullptr && std::count(words.begin(), words.begin() + at, "--") > 0) break;
    const CommandSyntax* longer =
        FindCommand(command == nullptr ? words[at] : command->name + ' ' + words[at]);
    if (longer == nullptr) break;
    command = longer;
    words.erase(words.begin() + at);
  }
  return command;
}

SortedWords SortWords(const CommandSyntax& command, const Words& words) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();  // The operands too, because as an option, "[a,b]" would be a list.
  std::map<const CLI::Option*, std::pair<const Flag*, std::size_t>> taken;
  for (const Flag* flag : command.Flags()) {
    CLI::Option* option =
        flag->takes_value() ? app.add_option(flag->names) : app.add_flag(flag->names);
    taken[option->take_all()] = {flag, 0};
  }
  app.parse(ForParser(words));

  SortedWords sorted;
  for (const CLI::Option* option : app.parse_order()) {
    auto& [flag, count] = taken.at(option);
    const std::string& value = option->results().at(count++);
    if (value == kNextWord) {
      sorted.unfinished = flag;
    } else {
      sorted.flags.push_back({flag, flag->takes_value() || value != "true" ? value : ""});
    }
  }
  for (const std::string& word : app.remaining()) {
    if (!sorted.flags_ended && word == "--") {
      sorted.flags_ended = true;
    } else if (!sorted.flags_ended && LooksLikeFlag(word)) {
      sorted.unknown_flags.push_back(word);
    } else if (word != kNextWord) {
      sorted.operands.push_back(word);
    }
  }
  return sorted;
}

}  // namespace pipewhy
