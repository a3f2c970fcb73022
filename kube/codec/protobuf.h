#pragma once

#include <optional>
#include <string>

#include "kube/devices/slice.h"
#include "kube/node.h"
#include "kube/pod.h"

/// Kubernetes' protobuf encoding, bare: with no `k8s\0` envelope.
namespace gpuscale::kube {

std::string toProtobuf(const Node& node);
std::string toProtobuf(const ResourceSlice& slice);

/// Reads what totalRequests() needs of an encoded Pod, its priority, and the names of its claims.
/// Empty if the bytes are not one.
std::optional<PodSpec> podResourcesFromProtobuf(const std::string& bytes);

/// Gives what decode() gives for the same Node in JSON. Null if the bytes are not one.
std::shared_ptr<Node> nodeFromProtobuf(const std::string& bytes);

}  // namespace gpuscale::kube
