#pragma once

#include <optional>
#include <string>

#include "engine/workspace.h"
#include "model/results.h"

namespace pipewhy {

/// Writes a configuration for the data in `folder`, by default into it. One that is there already
/// is replaced only with `force`.
InitResult Init(const std::string& folder, const std::optional<std::string>& config_path,
                bool force, const Resources& resources);

}  // namespace pipewhy
