#include <csignal>

#include "base/allocator.h"
#include "pipewhy/command_line.h"

int main(int argc, char** argv) {
  pipewhy::KeepFreedMemory();
  // A closed pipe or a full quota then fails the write, and what is half written is cleaned up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return pipewhy::RunCommandLine({argv + 1, argv + argc});
}
