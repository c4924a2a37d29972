#include "engine/frames/messages.h"

#include <arrow/record_batch.h>

#include "base/json_codec.h"

namespace pipewhy {

template <typename T>
std::string PackMessage(const T& value) {
  const auto bytes = Json::to_cbor(Encode(value));
  return {bytes.begin(), bytes.end()};
}

template <typename T>
T UnpackMessage(const std::string& bytes) {
  return Decode<T>(Json::from_cbor(bytes));
}

template std::string PackMessage(const SupervisorRequest&);
template std::string PackMessage(const PartitionRequest&);
template std::string PackMessage(const PartitionReply&);
template SupervisorRequest UnpackMessage(const std::string&);
template PartitionRequest UnpackMessage(const std::string&);
template PartitionReply UnpackMessage(const std::string&);

std::string PackFields(const SchemaPtr& fields) {
  return Serialize(*Unwrap(arrow::RecordBatch::MakeEmpty(fields)));
}

SchemaPtr UnpackFields(const std::string& bytes) { return Deserialize(bytes)->schema(); }

}  // namespace pipewhy
