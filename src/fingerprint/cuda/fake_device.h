#pragma once

// For tests only.

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <mutex>
#include <stdexcept>
#include <utility>
#include <vector>

#include "fingerprint/cuda/device.h"

namespace pipewhy::cuda {

/// Runs the kernels on the host, and is as awkward as a device may be: nothing happens until a
/// stream is waited for, threads run last to first, new memory holds rubbish, the host cannot touch
/// what it is given as device memory, and a copy must lie within buffers of the right kinds.
class FakeDevice final : public Device {
 public:
  std::atomic<int> calls_until_failure = -1;
  std::atomic<int> faulty_op = -1;  // Its kernel gets one bit wrong.
  std::atomic<int> allocations = 0;
  std::atomic<int> busy_streams = 0;
  std::atomic<int> most_busy_streams = 0;

  std::map<std::string, std::string> Describe() const override { return {{"device", "fake"}}; }

  std::shared_ptr<Byte> Allocate(Memory memory, std::size_t size) override {
    Call();
    ++allocations;
    const bool pinned = memory == Memory::kPinned;
    void* address = mmap(nullptr, size, pinned ? PROT_READ | PROT_WRITE : PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (address == MAP_FAILED) throw std::runtime_error("out of memory");
    auto* bytes = static_cast<Byte*>(address);
    if (pinned) std::fill_n(bytes, size, kRubbish);
    const std::scoped_lock lock(mutex_);
    blocks_[bytes] = {memory, size, std::vector<Byte>(pinned ? 0 : size, kRubbish)};
    return {bytes, [this, size](Byte* freed) {
              const std::scoped_lock lock(mutex_);
              blocks_.erase(freed);
              munmap(freed, size);
            }};
  }

  std::unique_ptr<Stream> NewStream() override {
    Call();
    return std::make_unique<FakeStream>(*this);
  }

 private:
  static constexpr Byte kRubbish = 0xa5;

  struct Block {
    Memory memory;
    std::size_t size;
    std::vector<Byte> on_device;
  };

  class FakeStream final : public Stream {
   public:
    explicit FakeStream(FakeDevice& device) : device_(device) {}
    ~FakeStream() override { Drain(); }

    void Upload(Byte* device, const Byte* pinned, std::size_t size) override {
      Copy(device, Memory::kDevice, pinned, Memory::kPinned, size);
    }
    void Download(Byte* pinned, const Byte* device, std::size_t size) override {
      Copy(pinned, Memory::kPinned, device, Memory::kDevice, size);
    }

    void Run(const Launch& launch, const Byte* input, Byte* work) override {
      if (launch.threads == 0) throw std::runtime_error("invalid configuration argument");
      Queue([=, this] {
        const Byte* from = device_.Find(input, Memory::kDevice, launch.hasher + sizeof(Xxh3));
        Byte* to = device_.Find(work, Memory::kDevice, launch.out + launch.threads * sizeof(Word));
        for (Word index = launch.threads; index-- > 0;) Thread(launch, from, to, index).Run();
        if (device_.faulty_op == static_cast<int>(launch.op)) to[launch.out + 1] ^= 1;
      });
    }

    void Wait() override {
      device_.Call();
      Drain();
    }

   private:
    void Copy(Byte* to, Memory to_kind, const Byte* from, Memory from_kind, std::size_t size) {
      Queue([=, this] {
        std::copy_n(device_.Find(from, from_kind, size), size, device_.Find(to, to_kind, size));
      });
    }

    void Queue(std::function<void()> work) {
      device_.Call();
      if (queue_.empty()) {
        const int busy = ++device_.busy_streams;
        device_.most_busy_streams = std::max(device_.most_busy_streams.load(), busy);
      }
      queue_.push_back(std::move(work));
    }

    void Drain() {
      if (!queue_.empty()) --device_.busy_streams;
      for (const auto& work : std::exchange(queue_, {})) work();
    }

    FakeDevice& device_;
    std::vector<std::function<void()>> queue_;
  };

  void Call() {
    if (calls_until_failure < 0) return;
    if (--calls_until_failure < 0) throw std::runtime_error("fault");
  }

  /// Where a buffer's bytes really are. A wrong or freed one ends the test.
  Byte* Find(const Byte* address, Memory memory, std::size_t size) {
    const std::scoped_lock lock(mutex_);
    const auto block = blocks_.find(address);
    if (block == blocks_.end() || block->second.memory != memory || block->second.size < size) {
      std::abort();
    }
    return memory == Memory::kPinned ? block->first : block->second.on_device.data();
  }

  std::mutex mutex_;
  std::map<Byte*, Block, std::less<>> blocks_;
};

}  // namespace pipewhy::cuda
