#pragma once

// PipeWhy's C++ interface: the one header to include. It needs the standard library alone.
//
// Reports are plain values. Diff, Scan, Incidents and Why may run on several threads at once. They
// leave signals and the standard output alone, and decode Parquet and Avro in a child process.
//
// Later releases add functions, enumerators, and members at the ends of structs, and change
// nothing. So name the members that you initialise, and compile again for each minor release.

#include "pipewhy/command_line.h"
#include "pipewhy/v1/diff.h"
#include "pipewhy/v1/error.h"
#include "pipewhy/v1/incidents.h"
#include "pipewhy/v1/scan.h"
#include "pipewhy/v1/settings.h"
#include "pipewhy/version.h"

namespace pipewhy {

// Not an inline namespace, because the library has types of the same names that may change. For
// that reason its own sources never include this header.
using namespace v1;  // NOLINT(google-build-using-namespace)

}  // namespace pipewhy
