#pragma once

#include <string>
#include <vector>

namespace pipewhy {

/// Runs the `pipewhy` command on the process's standard streams and returns its exit status.
/// `arguments` does not include the program's name. Handles SIGINT, SIGTERM and SIGHUP meanwhile,
/// so only one call may run at a time.
int RunCommandLine(const std::vector<std::string>& arguments);

}  // namespace pipewhy
