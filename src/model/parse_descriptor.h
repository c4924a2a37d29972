#pragma once

#include <string>

#include "model/declared_schema.h"

namespace pipewhy {

/// DeclaredSchema::FromDescriptor, for a caller that has the descriptor as text.
DeclaredSchema ParseDescriptor(const std::string& text);

}  // namespace pipewhy
