#pragma once

#include <malloc.h>

#include <cstdlib>

namespace pipewhy {

/// For PipeWhy's own programs, not for a host such as Python. Each block of input allocates and
/// frees the same few megabytes, which glibc would return to the kernel and fault in again.
inline void KeepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  // Arrow's own allocator would begin by clearing huge pages.
  setenv("ARROW_DEFAULT_MEMORY_POOL", "system", 0);
}

}  // namespace pipewhy
