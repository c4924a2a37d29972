#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/file.h"

namespace pipewhy {

enum class IfExists : std::uint8_t { kReplace, kKeep };

/// Returns false, and changes nothing, if `to` exists and is to be kept.
bool RenameFile(const std::string& from, const std::string& to, IfExists if_exists);

/// Gives a finished file its final name, durably: syncs it, renames it, and syncs the folder.
/// Returns false if `destination` exists and is kept. Either way `temporary` is gone afterwards.
bool Publish(const std::string& temporary, const std::string& destination, IfExists if_exists);

/// Creates a folder and its missing parents, durably and private to the user.
void MakeFolders(const std::string& path);

/// A file under a temporary name, removed unless it is published.
class PendingFile {
 public:
  PendingFile(const std::string& folder, unsigned mode);
  ~PendingFile();
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  const File& file() const { return file_; }
  bool PublishAs(const std::string& destination, IfExists if_exists) const {
    return Publish(file_.name(), destination, if_exists);
  }

 private:
  File file_;
};

/// A file that the user asked for. It appears whole on Commit, and until then an older one stays
/// as it was. A device or a pipe is written directly, and an empty path is standard output.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);

  const File& file() const { return pending_ ? pending_->file() : direct_; }
  void Commit() const;

 private:
  std::string path_;
  File direct_;
  std::optional<PendingFile> pending_;
};

/// A name that no other call in any process returns.
std::string UniqueName();

}  // namespace pipewhy
