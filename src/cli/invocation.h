#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/publish.h"
#include "cli/console.h"

namespace pipewhy {

enum ExitStatus : std::uint8_t {
  kDone = 0,
  kDifference = 1,
  kMistake = 2,
  kMissing = 3,
  kUnknown = 4
};

/// What a command has to work with: its arguments, its report's file, and the terminal.
class Invocation {
 public:
  explicit Invocation(const Arguments& arguments)
      : arguments_(arguments), output_(OpenOutput(arguments.output)) {}

  const Arguments& arguments() const { return arguments_; }
  std::optional<std::string> Operand(std::size_t index) const;
  Resources resources();
  Workspace Open();
  /// What the flags say about a comparison.
  DiffOptions options() const;

  /// Ends the progress line.
  const File& output();
  void Commit() const { output_->Commit(); }
  void Note(const std::string& text) const;

  /// As text or as JSON. `more` goes to the text's writer.
  template <typename Result, typename... More>
  void Print(const Result& result, More... more) {
    const bool json = arguments_.format == ReportFormat::kJson;
    Page page(TerminalOf(output().descriptor(), arguments_.color));
    if (!json) Write(result, page, more...);
    output().Write(json ? ToJson(result) : page.text());
  }

  /// Before any work, so that a path that cannot be written is a mistake and wastes no time.
  static std::unique_ptr<OutputFile> OpenOutput(const std::string& path);
  /// The file of --rows-to, or null.
  std::unique_ptr<OutputFile> OpenRowsFile() const;

 private:
  const Arguments& arguments_;
  std::unique_ptr<OutputFile> output_;
  ProgressLine progress_;
};

/// To standard error.
void Complain(const Span& label, const Problem& problem, ColorChoice color);

ExitStatus RunDiff(Invocation& call);
ExitStatus RunInit(Invocation& call);
ExitStatus RunScan(Invocation& call);
ExitStatus RunLog(Invocation& call);
ExitStatus RunShow(Invocation& call);
ExitStatus RunTag(Invocation& call);
ExitStatus RunExport(Invocation& call);
ExitStatus RunVerify(Invocation& call);
ExitStatus RunPrune(Invocation& call);
ExitStatus RunCheck(Invocation& call);
ExitStatus RunLineage(Invocation& call);
/// Both `incidents` and `why`.
ExitStatus RunInvestigation(Invocation& call);

}  // namespace pipewhy
