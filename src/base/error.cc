#include "base/error.h"

#include <fmt/core.h>

#include <cerrno>
#include <new>
#include <system_error>

namespace pipewhy {

Error Error::At(std::string_view where) const {
  Error placed = *this;
  placed.problem_.detail = fmt::format("{}{} {}", where, placed_ ? ',' : ':', problem_.detail);
  placed.placed_ = true;
  return placed;
}

Error Error::After(std::uint64_t records) const {
  Error counted = *this;
  counted.problem_.records_seen = records;
  return counted;
}

bool Error::LeavesUnknown() const {
  switch (reason()) {
    case Reason::kInvalidArgument:
    case Reason::kInvalidConfiguration:
    case Reason::kBackendUnavailable:
    case Reason::kDependencyMissing:
    case Reason::kPreparationFailed:
    case Reason::kInterrupted:
      return false;
    default:
      return true;
  }
}

Error SystemError(std::string_view action, std::string_view path) {
  const int code = errno;
  auto detail =
      fmt::format("cannot {} {}: {}", action, path, std::generic_category().message(code));
  if (code == ENOSPC || code == EDQUOT || code == EFBIG) {
    return {Reason::kOutOfSpace, detail, "Free some space. Temporary files go where TMPDIR says."};
  }
  return {code == EPIPE ? Reason::kOutputClosed : Reason::kIoError, detail};
}

Error CurrentError() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {Reason::kOutOfMemory, "out of memory"};
  } catch (const std::system_error& error) {
    // This is how a thread fails to start when there is no room for its stack.
    const bool exhausted = error.code() == std::errc::resource_unavailable_try_again;
    return {exhausted ? Reason::kOutOfMemory : Reason::kIoError, error.what()};
  } catch (const std::exception& error) {
    return {Reason::kInternalError, error.what(), "This is a fault in PipeWhy. Please report it."};
  }
}

}  // namespace pipewhy
