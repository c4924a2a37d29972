#include "diff/slabs.h"

#include <sys/mman.h>

#include <cstdlib>
#include <new>
#include <utility>

namespace pipewhy {

void* Slabs::TakeChunk() {
  constexpr std::size_t kSmall = 64 << 10;
  constexpr std::size_t kHugePage = 2 << 20;
  if (current_ < slabs_.size() && used_ == slabs_[current_].size) {
    ++current_;
    used_ = 0;
  }
  if (current_ == slabs_.size()) {
    const bool huge = slabs_.size() * kSmall >= kHugePage;
    const std::size_t size = huge ? kHugePage : kSmall;
    Slab slab{{static_cast<char*>(std::aligned_alloc(huge ? kHugePage : 64, size)), std::free},
              size};
    if (!slab.bytes) throw std::bad_alloc();
    if (huge) madvise(slab.bytes.get(), size, MADV_HUGEPAGE);
    slabs_.push_back(std::move(slab));
  }
  return slabs_[current_].bytes.get() + std::exchange(used_, used_ + kChunkBytes);
}

void Slabs::GiveAllBack() { current_ = used_ = 0; }

}  // namespace pipewhy
