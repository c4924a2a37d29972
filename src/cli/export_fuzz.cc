#include <cstring>

#include "base/sha256.h"
#include "cli/snapshot_fuzzing.h"
#include "store/export.h"

/// Options in the first byte mend the checksum and the manifest's length, which mutations break.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::size_t kLengthAt = 12;
  constexpr std::size_t kManifestAt = 80;
  if (size == 0) return 0;
  std::string bytes(reinterpret_cast<const char*>(data + 1), size - 1);
  const std::size_t end = bytes.find('\n', kManifestAt);
  if ((data[0] & 4) != 0 && end != std::string::npos) {
    const auto length = static_cast<std::uint32_t>(end + 1 - kManifestAt);
    std::memcpy(&bytes[kLengthAt], &length, sizeof length);
  }
  if (data[0] != 0) bytes += pipewhy::Sha256Of(bytes);
  pipewhy::FuzzSnapshot([&] {
    const pipewhy::Exported exported = pipewhy::ParseExport(bytes, "input");
    pipewhy::Operand operand{.snapshot = std::make_shared<pipewhy::Snapshot>(exported.snapshot)};
    if (!exported.sketch.empty()) operand.read_sketch = [exported] { return exported.sketch; };
    return operand;
  });
  return 0;
}
