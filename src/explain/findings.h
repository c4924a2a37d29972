#pragma once

#include <vector>

#include "explain/subjects.h"

namespace pipewhy::explain {

/// After the census: all that may be said, the most telling first. Every differing row is counted
/// in at least one finding.
std::vector<Finding> StateFindings(const Scene& scene, const Subjects& subjects);

}  // namespace pipewhy::explain
