// The only code that nvcc compiles, and so the only code that cannot be tested without a GPU.

#include <cuda_runtime.h>

#include <stdexcept>

#include "fingerprint/cuda/device.h"

namespace pipewhy::cuda {
namespace {

constexpr unsigned kBlockThreads = 128;

__global__ void __launch_bounds__(kBlockThreads)
    RunThreads(const Launch launch, const Byte* input, Byte* work) {
  const Word index = Word{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < launch.threads) Thread(launch, input, work, index).Run();
}

void Require(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears it, or the next launch would be blamed.
  throw std::runtime_error(cudaGetErrorString(status));
}

class CudaStream final : public Stream {
 public:
  CudaStream() { Require(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking)); }
  ~CudaStream() override {
    cudaStreamSynchronize(stream_);
    cudaStreamDestroy(stream_);
  }

  void Upload(Byte* device, const Byte* pinned, std::size_t size) override {
    Require(cudaMemcpyAsync(device, pinned, size, cudaMemcpyHostToDevice, stream_));
  }

  void Run(const Launch& launch, const Byte* input, Byte* work) override {
    const auto blocks = static_cast<unsigned>((launch.threads + kBlockThreads - 1) / kBlockThreads);
    RunThreads<<<blocks, kBlockThreads, 0, stream_>>>(launch, input, work);
    Require(cudaGetLastError());
  }

  void Download(Byte* pinned, const Byte* device, std::size_t size) override {
    Require(cudaMemcpyAsync(pinned, device, size, cudaMemcpyDeviceToHost, stream_));
  }

  void Wait() override { Require(cudaStreamSynchronize(stream_)); }

 private:
  cudaStream_t stream_ = nullptr;
};

class CudaDevice final : public Device {
 public:
  CudaDevice() {
    Require(cudaSetDevice(0));  // Which is also what every other thread starts with.
    Require(cudaGetDeviceProperties(&properties_, 0));
    Require(cudaDriverGetVersion(&driver_));
  }

  std::map<std::string, std::string> Describe() const override {
    const auto dotted = [](int major, int minor) {
      return std::to_string(major) + '.' + std::to_string(minor);
    };
    return {{"device", properties_.name},
            {"compute_capability", dotted(properties_.major, properties_.minor)},
            {"driver", dotted(driver_ / 1000, driver_ % 1000 / 10)},
            {"runtime", dotted(CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10)}};
  }

  std::shared_ptr<Byte> Allocate(Memory memory, std::size_t size) override {
    const bool pinned = memory == Memory::kPinned;
    void* bytes = nullptr;
    Require(pinned ? cudaMallocHost(&bytes, size) : cudaMalloc(&bytes, size));
    return {static_cast<Byte*>(bytes), pinned ? cudaFreeHost : cudaFree};
  }

  std::unique_ptr<Stream> NewStream() override { return std::make_unique<CudaStream>(); }

 private:
  cudaDeviceProp properties_{};
  int driver_ = 0;
};

}  // namespace
}  // namespace pipewhy::cuda

pipewhy::cuda::Device* PipeWhyOpenDevice() { return new pipewhy::cuda::CudaDevice(); }
