#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pipewhy {

/// What changes when a file is rewritten or replaced.
struct FileIdentity {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  std::int64_t modified_ns = 0;
  std::int64_t changed_ns = 0;
  bool regular = false;

  bool operator==(const FileIdentity&) const = default;
  static void Fields(auto& self, auto&& visit) {
    visit("device", self.device);
    visit("inode", self.inode);
    visit("size", self.size);
    visit("modified_ns", self.modified_ns);
    visit("changed_ns", self.changed_ns);
    visit("regular", self.regular);
  }
};

/// The identity of what `path` names now, following links; nothing if it names nothing.
std::optional<FileIdentity> IdentityOf(const std::string& path);

/// "." for a path with no folder in it. That and "/" are their own parents.
std::string ParentOf(const std::string& path);

/// An open descriptor. Every failure throws an Error that names the file.
class File {
 public:
  File() = default;
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept { *this = std::move(other); }
  File& operator=(File&& other) noexcept;
  ~File();

  static File Open(const std::string& path, int flags, unsigned mode = 0600);
  static File OpenToRead(const std::string& path);
  /// A private file in TMPDIR that has no name, so not even a crash leaves it behind.
  static File Temporary();
  static File Duplicate(int descriptor, std::string name);

  /// Both reads return fewer than `size` bytes only at the end of the file.
  std::size_t Read(void* out, std::size_t size) const;
  std::size_t ReadAt(std::uint64_t offset, void* out, std::size_t size) const;
  void Write(std::string_view bytes) const;
  void Sync() const;
  /// Waits for an exclusive lock, which lasts until the file is closed or the process ends.
  void Lock() const;
  FileIdentity Identity() const;

  int descriptor() const { return descriptor_; }
  bool is_open() const { return descriptor_ >= 0; }
  const std::string& name() const { return name_; }

 private:
  int descriptor_ = -1;
  std::string name_;
};

std::string ReadWholeFile(const std::string& path);

/// The bytes of `count` plain values, for writing.
template <typename T>
std::string_view BytesOf(const T* values, std::size_t count = 1) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

/// The reverse of BytesOf.
template <typename T>
std::vector<T> ValuesOf(std::string_view bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  bytes.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
  return values;
}

}  // namespace pipewhy
