#include "kube/codec/envelope.h"

#include "kube/codec/protobuf.h"
#include "proto/kubernetes.pb.h"

namespace gpuscale::kube {
namespace {

constexpr std::string_view kMagic("k8s\0", 4);

bool parseInto(google::protobuf::MessageLite& message, std::string_view bytes) {
  return message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

std::optional<std::string> unwrap(std::string_view bytes) {
  proto::Envelope envelope;
  if (!bytes.starts_with(kMagic) || !parseInto(envelope, bytes.substr(kMagic.size())))
    return std::nullopt;
  return std::move(*envelope.mutable_raw());
}

}  // namespace

std::string envelopeOf(const Node& node) {
  proto::Envelope envelope;
  envelope.mutable_type()->set_api_version("v1");
  envelope.mutable_type()->set_kind("Node");
  envelope.set_raw(toProtobuf(node));
  return std::string(kMagic) + envelope.SerializeAsString();
}

NodePtr nodeInEnvelope(std::string_view bytes) {
  const std::optional<std::string> raw = unwrap(bytes);
  return raw ? nodeFromProtobuf(*raw) : nullptr;
}

std::optional<ApiFailure> failureInEnvelope(std::string_view bytes) {
  const std::optional<std::string> raw = unwrap(bytes);
  proto::Failure failure;
  if (!raw || !parseInto(failure, *raw)) return std::nullopt;
  return ApiFailure{failure.reason(), failure.message()};
}

std::optional<NodeEvent> takeNodeEvent(std::string_view& stream) {
  constexpr std::size_t kHeader = 4;  // The frame's length, big-endian.
  std::size_t length = 0;
  for (const char byte : stream.substr(0, kHeader))
    length = (length << 8U) | static_cast<unsigned char>(byte);
  if (stream.size() < kHeader + length) return std::nullopt;
  proto::WatchEvent event;
  const bool isValid = parseInto(event, stream.substr(kHeader, length));
  stream.remove_prefix(kHeader + length);
  return NodeEvent{event.type(), isValid ? nodeInEnvelope(event.object().enveloped()) : nullptr};
}

}  // namespace gpuscale::kube
