#include "fingerprint/backend.h"

#include "fingerprint/cuda/backend.h"

namespace pipewhy {

const Backend& ChooseBackend(BackendKind kind) {
  if (kind == BackendKind::kCuda) return cuda::CudaBackend();
  // Auto leaves a GPU alone, because the backend has not been shown to gain from one.
  return kind == BackendKind::kReference ? ReferenceBackend() : CpuBackend();
}

}  // namespace pipewhy
