#include "cli/snapshot_fuzzing.h"
#include "store/documents.h"

namespace pipewhy {
namespace {

/// The store's other documents, with the seal that a mutation would break.
void FuzzRecords(const std::string& sealed) {
  for (const auto parse : {+[](const std::string& text) { ParseScan(text, "input"); },
                           +[](const std::string& text) { ParseTag(text, "input"); },
                           +[](const std::string& text) { ParseIndex(text, "input"); },
                           +[](const std::string& text) { ParseStoreMarker(text, "input"); }}) {
    try {
      parse(sealed);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): only another exception is a fault.
    }
  }
}

}  // namespace
}  // namespace pipewhy

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::string_view text(reinterpret_cast<const char*>(data + 1), size - 1);
  if ((data[0] & 64) != 0) pipewhy::FuzzRecords(pipewhy::Sealed(text));
  pipewhy::FuzzSnapshot([&] {
    return pipewhy::Operand{
        .snapshot = std::make_shared<pipewhy::Snapshot>(pipewhy::ParseManifest(text, "input"))};
  });
  return 0;
}
