#include "cli/completion.h"
#include "cli/flag_values.h"
#include "cli/invocation.h"

namespace pipewhy {
namespace {

// None of them evaluates what PipeWhy answers, or what has been typed.

constexpr std::string_view kBash = R"script(# Completion of pipewhy, for bash.
_pipewhy() {
  local answer
  mapfile -t answer < <(command "${1/#\~/$HOME}" __complete bash \
    "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
  COMPREPLY=("${answer[@]:1}")
  case ${#COMPREPLY[@]}:${answer[0]-}:${COMPREPLY[0]-} in
    0:files:) compopt -o default ;;
    0:folders:) compopt -o dirnames ;;
    1:*[=/]) compopt -o nospace ;;
  esac
}
complete -F _pipewhy pipewhy
)script";

constexpr std::string_view kZsh = R"script(#compdef pipewhy
# Completion of pipewhy, for zsh. It can be sourced, or saved as _pipewhy in $fpath.
_pipewhy() {
  local -a answer described starts names
  local line unmatched=1
  answer=("${(@f)$(command "${${(Q)words[1]}/#\~/$HOME}" __complete zsh \
    "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
  for line in "${(@)answer[2,-1]}"; do
    case $line in
      *$'\t'*) described+=("${line/$'\t'/:}") ;;
      *=) starts+=("$line") ;;
      *) names+=("$line") ;;
    esac
  done
  (( $#described )) && _describe pipewhy described && unmatched=0
  compadd -S '' -a starts && unmatched=0
  compadd -a names && unmatched=0
  compset -P '--[a-z-]##='
  case $answer[1] in
    files) _files && unmatched=0 ;;
    folders) _path_files -/ && unmatched=0 ;;
  esac
  return unmatched
}
if [[ $funcstack[1] == _pipewhy ]]; then
  _pipewhy "$@"
else
  compdef _pipewhy pipewhy
fi
)script";

constexpr std::string_view kFish = R"script(# Completion of pipewhy, for fish.
function __pipewhy_ask
    set -l words (commandline -opc)
    set -l current (commandline -ct | string unescape)
    set -l program (string replace -r '^~' -- $HOME $words[1])
    set -g __pipewhy_answer (command $program __complete fish $words[2..] "$current" 2>/dev/null)
    test "$__pipewhy_answer[1]" = $argv[1]
end

function __pipewhy_candidates
    if __pipewhy_ask folders
        __fish_complete_directories
    end
    string join \n -- $__pipewhy_answer[2..]
end

complete -c pipewhy -f -a '(__pipewhy_candidates)'
complete -c pipewhy -n '__pipewhy_ask files' -F
)script";

}  // namespace

ExitStatus RunCompletion(Invocation& call) {
  const std::string& name = call.arguments().operands[0];
  const auto shell = FromName<Shell>(name);
  if (!shell) {
    throw Error(Reason::kInvalidArgument, "there is no completion for '" + name + "'",
                "Name " + Alternatives(Names<Shell>()) + '.');
  }
  call.output().Write(std::array{kBash, kZsh, kFish}.at(static_cast<std::size_t>(*shell)));
  return kDone;
}

}  // namespace pipewhy
