#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kube/node.h"

/// Nodes to and from an API server in protobuf, which costs both sides less than JSON. Each reader
/// gives nothing for bytes that are not of its form, and so for JSON.
namespace gpuscale::kube {

inline constexpr const char* kProtobuf = "application/vnd.kubernetes.protobuf";
inline constexpr const char* kProtobufOrJson =
    "application/vnd.kubernetes.protobuf, application/json";

std::string envelopeOf(const Node& node);
NodePtr nodeInEnvelope(std::string_view bytes);

struct ApiFailure {
  std::string reason;
  std::string message;
};

std::optional<ApiFailure> failureInEnvelope(std::string_view bytes);

struct NodeEvent {
  std::string type;
  NodePtr node;  ///< Null if it can't be read. That of an ERROR means nothing.
};

/// Takes the first frame off a watch's stream. Empty if that is not whole yet.
std::optional<NodeEvent> takeNodeEvent(std::string_view& stream);

}  // namespace gpuscale::kube
