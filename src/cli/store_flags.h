#pragma once

// The commands that work on the store itself.

#include "cli/flags.h"

namespace pipewhy {

CommandSyntax ScanSyntax();
CommandSyntax LogSyntax();
CommandSyntax ShowSyntax();
CommandSyntax TagSyntax();
CommandSyntax ExportSyntax();
CommandSyntax VerifySyntax();
CommandSyntax PruneSyntax();

}  // namespace pipewhy
