#include "fingerprint/backend.h"

#include "base/error.h"

namespace pipewhy {

const Backend& ChooseBackend(BackendKind kind) {
  if (kind == BackendKind::kCuda) {
    throw Error(Reason::kBackendUnavailable, "this build has no cuda backend",
                "Use --backend cpu, which gives the same fingerprints.");
  }
  return kind == BackendKind::kReference ? ReferenceBackend() : CpuBackend();
}

}  // namespace pipewhy
