#include "kube/codec/protobuf.h"

#include "proto/kubernetes.pb.h"

namespace gpuscale::kube {
namespace {

using WireResources = google::protobuf::Map<std::string, proto::Quantity>;

void write(const StringMap& map, google::protobuf::Map<std::string, std::string>& out) {
  for (const auto& [key, value] : map.entries()) out[key] = value;
}

void write(const ResourceList& resources, WireResources& out) {
  for (const auto& [name, quantity] : resources) out[name].set_text(quantity.toString());
}

void write(Time time, proto::Time& out) {
  out.set_seconds(time.time_since_epoch() / std::chrono::seconds(1));
}

/// Each `read` is false if it meets a quantity that is not one.
bool read(const WireResources& wire, ResourceList& out) {
  for (const auto& [name, text] : wire) {
    const auto quantity = Quantity::parse(text.text());
    if (!quantity) return false;
    out[name == kLegacyNvidiaGpu ? kNvidiaGpu : name] = *quantity;
  }
  return true;
}

bool read(const proto::ResourceRequirements& wire, ResourceRequirements& out) {
  return read(wire.requests(), out.requests) && read(wire.limits(), out.limits);
}

bool read(const google::protobuf::RepeatedPtrField<proto::Container>& wire,
          std::vector<Container>& out) {
  for (const proto::Container& container : wire) {
    out.push_back({.name = container.name(), .isSidecar = container.restart_policy() == "Always"});
    if (!read(container.resources(), out.back().resources)) return false;
  }
  return true;
}

}  // namespace

std::string toProtobuf(const Node& node) {
  proto::Node wire;
  proto::ObjectMeta& meta = *wire.mutable_metadata();
  meta.set_name(node.meta.name);
  write(node.meta.labels, *meta.mutable_labels());
  write(node.meta.annotations, *meta.mutable_annotations());

  proto::NodeSpec& spec = *wire.mutable_spec();
  spec.set_provider_id(node.providerId);
  spec.set_unschedulable(node.unschedulable);
  for (const Taint& taint : node.taints) {
    proto::Taint& out = *spec.add_taints();
    out.set_key(taint.key);
    out.set_value(taint.value);
    out.set_effect(taint.effect);
  }

  proto::NodeStatus& status = *wire.mutable_status();
  write(node.capacity, *status.mutable_capacity());
  write(node.allocatable, *status.mutable_allocatable());
  status.set_phase(node.phase);
  for (const Condition& condition : node.conditions) {
    proto::NodeCondition& out = *status.add_conditions();
    out.set_type(condition.type);
    out.set_status(condition.status);
    out.set_reason(condition.reason);
    out.set_message(condition.message);
    write(condition.lastHeartbeat, *out.mutable_last_heartbeat_time());
    write(condition.lastTransition, *out.mutable_last_transition_time());
  }
  proto::NodeSystemInfo& info = *status.mutable_node_info();
  info.set_kubelet_version(node.kubeletVersion);
  info.set_operating_system(node.operatingSystem);
  info.set_architecture(node.architecture);
  return wire.SerializeAsString();
}

std::optional<PodSpec> podResourcesFromProtobuf(const std::string& bytes) {
  proto::Pod wire;
  PodSpec spec;
  const bool valid =
      wire.ParseFromString(bytes) && read(wire.spec().containers(), spec.containers) &&
      read(wire.spec().init_containers(), spec.initContainers) &&
      read(wire.spec().resources(), spec.resources) && read(wire.spec().overhead(), spec.overhead);
  return valid ? std::optional(std::move(spec)) : std::nullopt;
}

}  // namespace gpuscale::kube
