#include "cli/completion.h"

#include <algorithm>
#include <optional>
#include <set>

#include "base/environment.h"
#include "base/text.h"
#include "base/unicode.h"
#include "cli/arguments.h"
#include "cli/console.h"
#include "engine/known_names.h"

namespace pipewhy {
namespace {

/// Those of the configuration and the store that the line names so far.
KnownNames NamesFor(const SortedWords& sorted) {
  Arguments arguments;
  for (auto [flag, value] : sorted.flags) {
    if (flag->names != "--config" && flag->names != "--store") continue;
    if (value.starts_with("~/")) value.replace(0, 1, Variable("HOME"));
    flag->apply(value, arguments);
  }
  return NamesIn(arguments.config, arguments.store);
}

/// The next word of each command whose name starts with `start`.
void AddCommands(const std::string& start, Completion& completion) {
  for (const CommandSyntax& command : Commands()) {
    if (command.name.starts_with(start) &&
        command.name.find(' ', start.size()) == std::string::npos)
      completion.Add(command.name.substr(start.size()), command.summary);
  }
}

/// Until the '@' is typed, one for each source is enough to show the way.
Words SnapshotNames(const KnownNames& names, const std::string& current) {
  Words words;
  for (const auto& source : names.captured) {
    words.push_back(source + "@latest");
    if (!current.starts_with(source + '@')) continue;
    words.push_back(source + "@latest~1");
    for (const auto& [tag, sources] : names.tags) {
      if (sources.contains(source)) words.push_back(Join({source, tag}, "@"));
    }
  }
  return words;
}

Words Offered(Offer offer, const KnownNames& names, const std::string& current) {
  if (offer == Offer::kConfiguredSources) return names.configured;
  if (offer == Offer::kCapturedSources) return {names.captured.begin(), names.captured.end()};
  if (offer == Offer::kSnapshots) return SnapshotNames(names, current);
  Words words = offer == Offer::kRefs ? Words{"latest", "latest~1"} : Words();
  for (const auto& [tag, sources] : names.tags) words.push_back(tag);
  return words;
}

/// `stem` is what comes before the value in its word.
Completion Values(const Parameter& parameter, const SortedWords& sorted, const std::string& current,
                  const std::string& stem = {}) {
  Completion completion;
  for (const auto& choice : parameter.choices) completion.Add(stem + choice);
  std::optional<KnownNames> names;
  for (const Offer offer : parameter.offers) {
    if (offer == Offer::kFiles || offer == Offer::kFolders) {
      completion.paths = offer == Offer::kFiles ? Paths::kFiles : Paths::kFolders;
    } else if (offer == Offer::kCommands) {
      AddCommands(sorted.operands.empty() ? "" : Join(sorted.operands, " ") + ' ', completion);
    } else {
      if (!names) names = NamesFor(sorted);
      for (const auto& word : Offered(offer, *names, current)) {
        if (!word.starts_with('-') || sorted.flags_ended) completion.Add(stem + word);
      }
    }
  }
  return completion;
}

Completion Flags(const CommandSyntax& command, const SortedWords& sorted,
                 const std::string& current) {
  Completion completion;
  const std::size_t equals = current.find('=');
  if (equals == std::string::npos) {
    for (const Flag* flag : command.Flags()) completion.Add(flag->long_name(), flag->help);
  } else if (const Flag* flag = command.FindFlag(current.substr(0, equals))) {
    completion =
        Values(flag->value, sorted, current.substr(equals + 1), current.substr(0, equals + 1));
  }
  return completion;
}

Completion Operands(const CommandSyntax& command, const SortedWords& sorted,
                    const std::string& current) {
  const std::size_t index = sorted.operands.size();
  Completion completion;
  if (index < command.operands.size() || command.last_repeats) {
    completion =
        Values(command.operands[std::min(index, command.operands.size() - 1)], sorted, current);
  }
  if (index == 0) AddCommands(command.name + ' ', completion);
  return completion;
}

Completion BeforeCommand(const Words& before, const std::string& current) {
  Completion completion;
  if (CommandPosition(before) < before.size()) return completion;        // Of an unknown command.
  const SortedWords common = SortWords(*FindCommand("verify"), before);  // It has no other flags.
  if (common.unfinished != nullptr) return Values(common.unfinished->value, common, current);
  if (current.starts_with('-')) {
    completion.Add("--help", "List the commands");
    completion.Add("--version", "Print the version");
  } else {
    AddCommands("", completion);
  }
  return completion;
}

}  // namespace

void Completion::Add(const std::string& word, const std::string& description) {
  if (Printable(word) == word) candidates.push_back({word, description});
}

Completion Complete(Words before, const std::string& current) {
  const CommandSyntax* command = TakeCommand(before);
  if (command == nullptr) return BeforeCommand(before, current);
  const SortedWords sorted = SortWords(*command, before);
  if (sorted.unfinished != nullptr) return Values(sorted.unfinished->value, sorted, current);
  if (current.starts_with('-') && !sorted.flags_ended) return Flags(*command, sorted, current);
  return Operands(*command, sorted, current);
}

std::string AnswerShell(const Words& request) {
  if (request.size() < 2) return {};
  const Completion completion =
      request[0] == Name(Shell::kBash)
          ? CompleteForBash(request[1], request.back())
          : Complete({request.begin() + 1, request.end() - 1}, request.back());
  std::string answer = std::string(Name(completion.paths)) + '\n';
  std::set<std::string> seen;
  for (const auto& [word, description] : completion.candidates) {
    if (!seen.insert(word).second) continue;
    answer.append(word).append(description.empty() ? "" : "\t").append(description) += '\n';
  }
  return answer;
}

}  // namespace pipewhy
