#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "fingerprint/cuda/kernels.h"

namespace pipewhy::cuda {

/// Where a buffer lies. The device copies pinned memory while the host does something else.
enum class Memory : std::uint8_t { kPinned, kDevice };

/// Work that a device does in the order given, at any time until Wait returns. Until then the host
/// must leave its buffers alone. Streams run beside one another.
class Stream {
 public:
  virtual ~Stream() = default;
  virtual void Upload(Byte* device, const Byte* pinned, std::size_t size) = 0;
  /// `launch.threads` must not be zero.
  virtual void Run(const Launch& launch, const Byte* input, Byte* work) = 0;
  virtual void Download(Byte* pinned, const Byte* device, std::size_t size) = 0;
  virtual void Wait() = 0;
};

/// All that the backend needs of the CUDA runtime. Any thread may call it. Its failures and those
/// of its streams are std::runtime_error, because its module does not link to the rest of PipeWhy.
class Device {
 public:
  virtual ~Device() = default;
  /// Its name, and the versions of what drives it.
  virtual std::map<std::string, std::string> Describe() const = 0;
  virtual std::shared_ptr<Byte> Allocate(Memory memory, std::size_t size) = 0;
  virtual std::unique_ptr<Stream> NewStream() = 0;
};

inline constexpr const char* kModuleName = "libpipewhy_cuda.so";

}  // namespace pipewhy::cuda

/// What the module exports: the first visible device, which the caller owns. Throws if there is
/// none.
extern "C" __attribute__((visibility("default"))) pipewhy::cuda::Device* PipeWhyOpenDevice();
