#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace pipewhy {

class Sha256 {
 public:
  Sha256();
  void Update(std::string_view bytes);
  /// The digest in lowercase hexadecimal. Call it once.
  std::string Finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string Sha256Of(std::string_view bytes);

/// Whether `text` is 64 lowercase hexadecimal digits.
bool IsSha256(std::string_view text);

}  // namespace pipewhy
