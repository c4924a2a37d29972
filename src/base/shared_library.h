#pragma once

#include <string>

#include "base/error.h"

namespace pipewhy {

/// A library that is loaded at run time, and stays loaded. Its symbols are kept to itself.
class SharedLibrary {
 public:
  /// If the library, or later one of its functions, is missing, the error has `reason` and
  /// `remedy`.
  SharedLibrary(const std::string& name, Reason reason, std::string remedy);

  template <typename Function>
  Function* Find(const char* name) const {
    return reinterpret_cast<Function*>(Address(name));
  }

 private:
  void* Address(const char* name) const;
  Error Missing() const;

  void* handle_;
  Reason reason_;
  std::string remedy_;
};

/// Declares a member with the name and type of a function that `library` has.
// NOLINTBEGIN(bugprone-macro-parentheses): a name that is declared cannot have them.
#define PIPEWHY_IMPORT(library, function) \
  decltype(::function)* function = (library).Find<decltype(::function)>(#function)
// NOLINTEND(bugprone-macro-parentheses)

/// The path of a file that lies beside the library or program that this code is in.
std::string InstalledPath(const std::string& name);

}  // namespace pipewhy
