#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "pipewhy/pipewhy.h"

namespace nb = nanobind;

NB_MODULE(_core, module) {
  module.def("version", &pipewhy::Version);
  // Bytes, because a path need not be valid UTF-8.
  module.def("run_command_line", [](const std::vector<nb::bytes>& encoded) {
    std::vector<std::string> arguments;
    arguments.reserve(encoded.size());
    for (const auto& argument : encoded) arguments.emplace_back(argument.c_str(), argument.size());
    const nb::gil_scoped_release release;
    return pipewhy::RunCommandLine(arguments);
  });
}
