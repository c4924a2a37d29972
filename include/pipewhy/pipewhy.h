#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pipewhy {

/// The release, as MAJOR.MINOR.PATCH.
std::string_view Version();

/// Runs the `pipewhy` command on the process's standard streams and returns its exit status.
/// `arguments` does not include the program's name. Handles SIGINT, SIGTERM and SIGHUP meanwhile.
int RunCommandLine(const std::vector<std::string>& arguments);

}  // namespace pipewhy
