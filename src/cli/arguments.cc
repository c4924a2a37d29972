#include "cli/arguments.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "base/pipeline.h"
#include "base/text.h"
#include "cli/flags.h"
#include "pipewhy/version.h"

namespace pipewhy {
namespace {

using Words = std::vector<std::string>;

std::string Usage(const CommandSyntax& command) {
  return fmt::format("pipewhy {} [OPTIONS] {}", command.name, command.operands);
}

std::string Overview() {
  std::string text =
      "PipeWhy says whether data changed, what exactly changed, and where the change came from.\n\n"
      "Usage: pipewhy COMMAND [OPTIONS]\n\n";
  for (const CommandSyntax& command : Commands())
    text += fmt::format("  {:<11}{}\n", command.name, command.summary);
  return text +
         "\n`pipewhy COMMAND --help` lists a command's options.\n"
         "Exit status: 0 no difference, 1 a difference, 2 a mistake in the command or "
         "configuration,\n"
         "3 something is not installed, 4 could not tell.\n";
}

std::string Help(const CommandSyntax& command) {
  std::string text = fmt::format("{}.\n\nUsage: {}\n", command.summary, Usage(command));
  for (const FlagGroup& group : command.groups) {
    text += fmt::format("\n{}:\n", group.title);
    for (const Flag& flag : group.flags) {
      text +=
          fmt::format("  {:<26}{}\n", Join(Split(flag.names, ',')) + ' ' + flag.value, flag.help);
    }
  }
  return text + "\nExamples:\n" + command.examples;
}

Words FlagNames(const CommandSyntax& command) {
  Words names;
  for (const FlagGroup& group : command.groups) {
    for (const Flag& flag : group.flags) names.push_back(Split(flag.names, ',').back());
  }
  return names;
}

/// Removes the command's name, which options may come before.
const CommandSyntax& TakeCommand(Words& words) {
  Words names;
  for (const CommandSyntax& command : Commands()) names.push_back(command.name);
  const auto word = words[0].starts_with('-')
                        ? std::find_first_of(words.begin(), words.end(), names.begin(), names.end())
                        : words.begin();
  const auto name =
      word == words.end() ? names.end() : std::find(names.begin(), names.end(), *word);
  if (name == names.end()) {
    throw Error(Reason::kInvalidArgument, fmt::format("'{}' is not a command", words[0]),
                Suggest(words[0], names));
  }
  words.erase(word);
  return Commands()[name - names.begin()];
}

[[noreturn]] void RefuseFlag(const CommandSyntax& command, const std::string& word) {
  const std::string flag = word.substr(0, word.find('='));
  std::string remedy = Suggest(flag, FlagNames(command));
  if (!remedy.starts_with("Did"))
    remedy = fmt::format("`pipewhy {} --help` lists the options.", command.name);
  for (const CommandSyntax& other : Commands()) {
    if (!Contains(FlagNames(other), flag)) continue;
    remedy = fmt::format("It is an option of {}.", other.name);
    break;
  }
  throw Error(Reason::kInvalidArgument, fmt::format("{} has no option {}", command.name, flag),
              remedy);
}

/// Returns false if help was asked for.
bool Parse(const CommandSyntax& command, Words words, Arguments& arguments) {
  CLI::App app;
  app.allow_extras();
  app.add_option("operands", arguments.operands)->allow_extra_args()->expected(0, -1);
  std::vector<std::pair<const Flag*, CLI::Option*>> options;
  for (const FlagGroup& group : command.groups) {
    for (const Flag& flag : group.flags) {
      CLI::Option* option =
          flag.value.empty() ? app.add_flag(flag.names) : app.add_option(flag.names)->take_all();
      options.emplace_back(&flag, option);
    }
  }
  try {
    std::reverse(words.begin(), words.end());
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    return false;
  } catch (const CLI::ParseError& error) {
    throw Error(Reason::kInvalidArgument, error.what(), "Usage: " + Usage(command));
  }
  for (const auto& extra : app.remaining()) {
    if (extra != "--") RefuseFlag(command, extra);
  }
  for (const auto& [flag, option] : options) {
    for (const auto& value : option->results()) {
      try {
        flag->apply(value, arguments);
      } catch (const Error& error) {
        throw Error(Reason::kInvalidArgument,
                    fmt::format("{}: {}", option->get_name(), error.what()),
                    error.problem().remedy);
      }
    }
  }
  return true;
}

bool AsksForJson(const Words& words) {
  const Words apart{"--format", "json"};
  return Contains(words, "--format=json") || !std::ranges::search(words, apart).empty();
}

}  // namespace

void ParseArguments(std::vector<std::string> words, Arguments& arguments) {
  if (AsksForJson(words)) arguments.format = ReportFormat::kJson;
  if (words.size() == 2 && words[0] == "help") words = {words[1], "--help"};
  if (words.empty())
    throw Error(Reason::kInvalidArgument, "no command was given", "`pipewhy --help` lists them.");
  if (words[0] == "--version") {
    arguments.help = fmt::format("pipewhy {}\n", Version());
    return;
  }
  if (Contains({"help", "-h", "--help"}, words[0])) {
    arguments.help = Overview();
    return;
  }
  const CommandSyntax& command = TakeCommand(words);
  arguments.resources.threads = AvailableCores();
  if (!Parse(command, std::move(words), arguments)) {
    arguments.help = Help(command);
    return;
  }
  const std::size_t count = arguments.operands.size();
  if (count < command.least_operands || count > command.most_operands) {
    throw Error(Reason::kInvalidArgument,
                fmt::format("{} takes {}, but was given {}", command.name,
                            command.operands.empty() ? "no operands" : command.operands,
                            Counted(count, "operand")),
                count > command.most_operands && command.name == "diff"
                    ? "Put a glob in quotes, so that the shell leaves it alone."
                    : "Usage: " + Usage(command));
  }
  arguments.command = command.name;
}

}  // namespace pipewhy
