#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;
struct evp_md_st;

namespace pipewhy {

class Sha {
 public:
  void Update(std::string_view bytes);
  /// The digest in lowercase hexadecimal. Call it once.
  std::string Finish();

 protected:
  explicit Sha(const evp_md_st* algorithm);

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

struct Sha256 : Sha {
  Sha256();
};

/// Only to check the names that Git gives to files.
struct Sha1 : Sha {
  Sha1();
};

std::string Sha256Of(std::string_view bytes);

/// Whether `text` is 64 lowercase hexadecimal digits.
bool IsSha256(std::string_view text);

}  // namespace pipewhy
