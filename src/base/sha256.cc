#include "base/sha256.h"

#include <openssl/evp.h>

#include <array>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

namespace pipewhy {
namespace {

void Require(bool succeeded) {
  if (!succeeded) throw Error(Reason::kDependencyMissing, "OpenSSL could not compute a digest");
}

}  // namespace

Sha::Sha(const EVP_MD* algorithm) : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  Require(context_ && EVP_DigestInit_ex(context_.get(), algorithm, nullptr) == 1);
}

Sha256::Sha256() : Sha(EVP_sha256()) {}

Sha1::Sha1() : Sha(EVP_sha1()) {}

void Sha::Update(std::string_view bytes) {
  Require(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
}

std::string Sha::Finish() {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  Require(EVP_DigestFinal_ex(context_.get(), digest.data(), &size) == 1);
  return Hex(BytesOf(digest.data(), size));
}

std::string Sha256Of(std::string_view bytes) {
  Sha256 hash;
  hash.Update(bytes);
  return hash.Finish();
}

bool IsSha256(std::string_view text) { return text.size() == 64 && IsHex(text); }

}  // namespace pipewhy
