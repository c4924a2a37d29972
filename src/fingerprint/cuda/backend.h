#pragma once

#include <cstddef>
#include <memory>

#include "fingerprint/backend.h"
#include "fingerprint/cuda/device.h"

namespace pipewhy::cuda {

/// The backend on this machine's GPU, which is loaded and qualified once.
/// Throws BACKEND_UNAVAILABLE, as its Hash does if the device fails.
const Backend& CudaBackend();

/// A backend on any device that passes Qualify. A batch goes to it in slices of about
/// `slice_bytes`, each of which is staged while the one before is copied and hashed.
std::unique_ptr<Backend> BackendOn(std::shared_ptr<Device> device,
                                   std::size_t slice_bytes = 1 << 20);

/// Throws BACKEND_UNAVAILABLE unless `backend` reproduces the specification's test vectors, and
/// agrees with the reference on batches that reach every kernel. Returns what was checked.
std::map<std::string, std::string> Qualify(const Backend& backend);

}  // namespace pipewhy::cuda
