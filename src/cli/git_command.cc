#include <fmt/core.h>

#include "base/environment.h"
#include "base/text.h"
#include "cli/invocation.h"
#include "engine/file_versions.h"

namespace pipewhy {
namespace {

struct GitChange {
  Sides<FileVersion> versions;
  Sides<std::string> modes;  // Empty unless git gave them.
};

/// See GIT_EXTERNAL_DIFF in git(1). After a rename or a copy, the new path and a message follow.
GitChange ReadChange(const std::vector<std::string>& words) {
  GitChange change;
  if (words.size() == 3) {
    change.versions = {{words[0], words[1]}, {words[0], words[2]}};
  } else if (words.size() >= 7 && words.size() <= 9) {
    change = {{{words[0], words[1]}, {words[words.size() > 7 ? 7 : 0], words[4]}},
              {words[3], words[6]}};
  } else {
    throw Error(Reason::kInvalidArgument,
                fmt::format("git-diff takes what git passes, or PATH OLD NEW, but was given {}",
                            Counted(words.size(), "operand")),
                "To compare two files yourself, use `pipewhy diff OLD NEW`.");
  }
  for (const int side : kBothSides) {
    FileVersion& version = change.versions[side];
    if (version.copy == "/dev/null") version.copy.reset();
    version.label = version.copy ? (side == 0 ? "a/" : "b/") + version.path : "/dev/null";
  }
  return change;
}

bool IsLinkOrSubmodule(const std::string& mode) { return mode == "120000" || mode == "160000"; }

void WriteHeading(const GitChange& change, Page& page) {
  const auto& [older, newer] = change.versions;
  page.Line({{fmt::format("diff --pipewhy a/{} b/{}", older.path, newer.path), Tone::kBold}});
  if (!older.copy || !newer.copy) {
    page.Line({{newer.copy ? "new file" : "deleted file", Tone::kBold}});
  } else if (change.modes.older != change.modes.newer) {
    page.Line({{fmt::format("mode {} → {}", change.modes.older, change.modes.newer), Tone::kBold}});
  }
}

/// Git's copy of a link holds its target, and that of a submodule its commit.
void WriteTargets(const GitChange& change, Page& page) {
  for (const int side : kBothSides) {
    const auto& copy = change.versions[side].copy;
    if (!copy) continue;
    page.Line(
        {side == 0 ? "old: " : "new: ", IsLinkOrSubmodule(change.modes[side])
                                            ? "points to " + std::string(Trim(ReadWholeFile(*copy)))
                                            : "a file"});
  }
}

Terminal TerminalOfGit(Invocation& call) {
  ColorChoice color = call.arguments().color;
  if (color == ColorChoice::kAuto && Variable("GIT_PAGER_IN_USE") == "true" && ColorIsWelcome())
    color = ColorChoice::kAlways;
  return TerminalOf(call.output().descriptor(), color);
}

}  // namespace

ExitStatus RunGitDiff(Invocation& call) {
  const Arguments& arguments = call.arguments();
  if (arguments.operands.size() == 1) {
    Page page(TerminalOfGit(call));
    page.Line({"* Unmerged path ", arguments.operands[0]});
    call.output().Write(page.text());
    return kDone;
  }
  const GitChange change = ReadChange(arguments.operands);
  std::optional<DiffResult> result;
  if (!IsLinkOrSubmodule(change.modes.older) && !IsLinkOrSubmodule(change.modes.newer)) {
    result = DiffVersions(call.Open(), change.versions, arguments.read_options,
                          call.Options(arguments.limit));
  }
  Page page(TerminalOfGit(call));
  WriteHeading(change, page);
  result ? Write(*result, page) : WriteTargets(change, page);
  page.Line();
  call.output().Write(page.text());
  return kDone;  // Git takes any other status for a crash, and shows no more files.
}

}  // namespace pipewhy
