#include <filesystem>

#include "cli/completion.h"

namespace pipewhy {
namespace {

namespace fs = std::filesystem;

struct TypedLine {
  Words words{""};  // Without their quoting. The last is the one at the cursor.
  char open_quote = 0;
};

/// Expands nothing, so nothing that the line holds can run.
TypedLine ReadLine(std::string_view text) {
  TypedLine line;
  bool in_word = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool parts = line.open_quote == 0 && (c == ' ' || c == '\t' || c == '\n');
    if (parts) {
      if (in_word) line.words.emplace_back();
    } else if (c == '\\' && line.open_quote != '\'') {
      if (++i == text.size()) break;
      if (line.open_quote == '"' && std::string_view("\\\"$`").find(text[i]) == text.npos)
        line.words.back() += c;
      line.words.back() += text[i];
    } else if (line.open_quote == 0 ? c == '\'' || c == '"' : c == line.open_quote) {
      line.open_quote = line.open_quote == 0 ? c : '\0';
    } else {
      line.words.back() += c;
    }
    in_word = !parts;
  }
  return line;
}

/// For the inside of an open quote, if there is one. Bash closes that.
std::string Quoted(std::string_view text, char quote) {
  const auto among = [](char c, std::string_view set) { return set.find(c) != set.npos; };
  std::string quoted;
  for (const char c : text) {
    if ((quote == '\'' && c == '\'') || (quote == '"' && c == '!')) {
      quoted += {quote, '\\', c, quote};
      continue;
    }
    const bool special = quote == 0
                             ? among(c, " !\"#$&'()*;<>?[\\]^`{|}") || (c == '~' && quoted.empty())
                             : quote == '"' && among(c, "\"$\\`");
    if (special) quoted += '\\';
    quoted += c;
  }
  if (quote != 0 && quoted.ends_with(quote)) quoted += quote;  // Bash would take it for closed.
  return quoted;
}

/// Bash offers its own paths only where there is nothing else.
void AddPaths(const std::string& current, Completion& completion) {
  const std::string stem = current.substr(0, current.starts_with("--") ? current.find('=') + 1 : 0);
  const std::string path = current.substr(stem.size());
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, unreadable)) {
    const std::string name = entry.path().filename();
    const bool is_folder = entry.is_directory(unreadable);
    const bool hidden = name.starts_with('.') && path == folder;
    if (!hidden && (is_folder || completion.paths == Paths::kFiles))
      completion.Add(std::string(stem).append(folder).append(name).append(is_folder ? "/" : ""));
  }
}

}  // namespace

Completion CompleteForBash(std::string_view line, std::string_view replaced) {
  const Words words = ReadLine(line).words;
  if (words.size() < 2 || !line.ends_with(replaced)) return {};
  const std::string& current = words.back();
  const std::string& previous = words[words.size() - 2];
  if (previous.ends_with('>') || previous == "<") return {Paths::kFiles};

  Completion completion = Complete({words.begin() + 1, words.end() - 1}, current);
  const auto drop_others = [&] {
    std::erase_if(completion.candidates,
                  [&](const Candidate& other) { return !other.word.starts_with(current); });
  };
  drop_others();
  if (!completion.candidates.empty() && completion.paths != Paths::kNone) {
    AddPaths(current, completion);
    drop_others();
  }
  const TypedLine kept = ReadLine(line.substr(0, line.size() - replaced.size()));
  const std::size_t start = std::min(kept.words.back().size(), current.size());
  for (Candidate& candidate : completion.candidates)
    candidate = {Quoted(candidate.word.substr(start), kept.open_quote)};
  return completion;
}

}  // namespace pipewhy
