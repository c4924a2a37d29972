// Stands in for module.cu in tests/test_cuda.py.

#include <cstdlib>

#include "fingerprint/cuda/fake_device.h"

pipewhy::cuda::Device* PipeWhyOpenDevice() {
  // A driver maps a great deal for itself, which must not count against the worker's limit.
  if (mmap(nullptr, std::size_t{1} << 30, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) == MAP_FAILED) {
    throw std::runtime_error("out of memory");
  }
  auto* device = new pipewhy::cuda::FakeDevice();
  if (std::getenv("FAKE_DEVICE_IS_FAULTY") != nullptr) {
    device->faulty_op = static_cast<int>(pipewhy::cuda::Op::kStrings);
  }
  return device;
}
