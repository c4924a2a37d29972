#include "base/json_codec.h"
#include "engine/worker.h"

namespace pipewhy::protocol {

// CBOR, because a path need not be valid UTF-8.
template <typename T>
std::string Pack(const T& value) {
  std::string bytes;
  Json::to_cbor(Encode(value), bytes);
  return bytes;
}

template <typename T>
T Unpack(const std::string& bytes) {
  return Decode<T>(Json::from_cbor(bytes));
}

template std::string Pack(const Request&);
template std::string Pack(const PassResult&);
template std::string Pack(const Problem&);
template Request Unpack(const std::string&);
template PassResult Unpack(const std::string&);
template Problem Unpack(const std::string&);

}  // namespace pipewhy::protocol
