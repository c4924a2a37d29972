#include "pipewhy/version.h"

namespace pipewhy {

std::string_view Version() { return PIPEWHY_VERSION; }

}  // namespace pipewhy
