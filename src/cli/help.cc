#include <fmt/core.h>

#include "base/text.h"
#include "cli/invocation.h"
#include "cli/syntax.h"

namespace pipewhy {
namespace {

std::string Wrapped(const std::string& text, std::size_t indent = 0) {
  Page page({.width = 80});
  page.Paragraph(text, indent);
  return page.text();
}

/// A term, and beside it from `column` on, what it means.
std::string Entry(const std::string& term, const std::string& meaning, std::size_t column) {
  return Wrapped(meaning, column).replace(2, term.size(), term);
}

std::string ExamplesText(const std::vector<Example>& examples) {
  std::string text = "\nExamples:\n";
  for (const auto& [purpose, line] : examples) text += fmt::format("  # {}\n  {}\n", purpose, line);
  return text;
}

std::string Overview() {
  std::string text =
      "PipeWhy says whether data changed, what changed, and where it came from.\n\n"
      "Usage: pipewhy COMMAND [OPTIONS] [OPERANDS]\n"
      "       pipewhy --version\n\n"
      "Commands:\n";
  for (const CommandSyntax& command : Commands()) text += Entry(command.name, command.summary, 18);
  return text +
         "\nExit status:\n"
         "  0  Done, with no difference\n"
         "  1  A difference or an incident\n"
         "  2  A mistake in the command or the configuration\n"
         "  3  Something is not installed, or could not be downloaded\n"
         "  4  Could not tell\n" +
         ExamplesText({{"Compare two files", "pipewhy diff old.csv new.csv --key id"},
                       {"Start to watch the data here", "pipewhy init && pipewhy scan --tag good"},
                       {"Later, see whether it has changed", "pipewhy check --against good"},
                       {"Learn how to find out where that began", "pipewhy help why"}});
}

std::string Help(const CommandSyntax& command) {
  std::string text = fmt::format("{}.\n\n{}\n", command.summary, command.Usage());
  if (!command.details.empty()) text += '\n' + Wrapped(command.details);
  for (const FlagGroup& group : command.groups) {
    text += fmt::format("\n{}:\n", group.title);
    for (const Flag& flag : group.flags)
      text += Entry(Join(Split(flag.names, ',')) + ' ' + flag.value.name, flag.help, 27);
  }
  return text + ExamplesText(command.examples);
}

}  // namespace

ExitStatus RunHelp(Invocation& call) {
  const std::string name = Join(call.arguments().operands, " ");
  const CommandSyntax* command = FindCommand(name);
  if (command == nullptr && !name.empty()) throw NoSuchCommand(name);
  call.output().Write(command == nullptr ? Overview() : Help(*command));
  return kDone;
}

}  // namespace pipewhy
