#pragma once

#include <string>

#include "model/declared_schema.h"

namespace pipewhy {

/// DeclaredSchema::FromDescriptor, for a caller that has the descriptor as text.
inline DeclaredSchema ParseDescriptor(const std::string& text) {
  return DeclaredSchema::Parse(text);
}

}  // namespace pipewhy
