#include "base/shared_library.h"

#include <dlfcn.h>

#include <filesystem>

namespace pipewhy {

SharedLibrary::SharedLibrary(const std::string& name, Reason reason, std::string remedy)
    : handle_(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)),
      reason_(reason),
      remedy_(std::move(remedy)) {
  if (handle_ == nullptr) throw Missing();
}

void* SharedLibrary::Address(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) throw Missing();
  return address;
}

Error SharedLibrary::Missing() const {
  const char* detail = dlerror();
  return {reason_, detail != nullptr ? detail : "a library could not be loaded", remedy_};
}

std::string InstalledPath(const std::string& name) {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&InstalledPath), &library);
  const bool shared =
      library.dli_fname != nullptr &&
      std::filesystem::path(library.dli_fname).filename().string().starts_with("libpipewhy.so");
  return std::filesystem::canonical(shared ? library.dli_fname : "/proc/self/exe")
      .replace_filename(name);
}

}  // namespace pipewhy
