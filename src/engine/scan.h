#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/workspace.h"
#include "model/results.h"

namespace pipewhy {

struct ScanRequest {
  std::vector<std::string>
      targets;  // Source names or paths. None stands for all that are configured.
  std::optional<std::string> name;  // For the one target, in place of its path.
  std::optional<std::string> tag;
  std::optional<Retention> retention;
  std::optional<std::uint64_t> sketch_bytes;
  Criteria criteria;
  std::vector<ReadOption> read_options;
};

/// Captures each target and commits them together. One that cannot be read is saved as unavailable.
ScanResult Scan(const Workspace& workspace, const ScanRequest& request);

/// The sources that `targets` name, each once. Throws INVALID_ARGUMENT for a mistyped name.
std::vector<SourceConfig> SelectSources(const Workspace& workspace,
                                        const std::vector<std::string>& targets,
                                        const std::vector<ReadOption>& options);

}  // namespace pipewhy
