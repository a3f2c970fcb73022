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

void write(const Taint& taint, proto::Taint& out) {
  out.set_key(taint.key);
  out.set_value(taint.value);
  out.set_effect(taint.effect);
}

void write(const CounterSet& set, proto::CounterSet& out) {
  out.set_name(set.name);
  for (const auto& [name, amount] : set.counters) {
    (*out.mutable_counters())[name].mutable_value()->set_text(amount.toString());
  }
}

void write(const Attribute& attribute, proto::DeviceAttribute& out) {
  switch (attribute.type) {
    case Attribute::Type::kInt:
      return out.set_int_value(std::stoll(attribute.text));
    case Attribute::Type::kBool:
      return out.set_bool_value(attribute.text == "true");
    case Attribute::Type::kString:
      return out.set_string_value(attribute.text);
    case Attribute::Type::kVersion:
      return out.set_version_value(attribute.text);
  }
}

void write(const RequestPolicy& policy, proto::CapacityRequestPolicy& out) {
  if (policy.fallback) out.mutable_default_value()->set_text(policy.fallback->toString());
  for (const Quantity& value : policy.validValues)
    out.add_valid_values()->set_text(value.toString());
  if (policy.min) out.mutable_valid_range()->mutable_min()->set_text(policy.min->toString());
  if (policy.max) out.mutable_valid_range()->mutable_max()->set_text(policy.max->toString());
  if (policy.step) out.mutable_valid_range()->mutable_step()->set_text(policy.step->toString());
}

void write(const Device& device, proto::Device& out) {
  out.set_name(device.name);
  for (const auto& [name, value] : device.attributes)
    write(value, (*out.mutable_attributes())[name]);
  for (const auto& [name, capacity] : device.capacity) {
    proto::DeviceCapacity& entry = (*out.mutable_capacity())[name];
    entry.mutable_value()->set_text(capacity.value.toString());
    if (capacity.policy) write(*capacity.policy, *entry.mutable_request_policy());
  }
  for (const CounterSet& set : device.consumes) write(set, *out.add_consumes_counters());
  for (const Taint& taint : device.taints) write(taint, *out.add_taints());
  if (device.isShareable) out.set_allow_multiple_allocations(true);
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
  for (const Taint& taint : node.taints) write(taint, *spec.add_taints());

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

std::string toProtobuf(const ResourceSlice& slice) {
  proto::ResourceSlice wire;
  wire.mutable_metadata()->set_name(slice.meta.name);
  proto::ResourceSliceSpec& spec = *wire.mutable_spec();
  spec.set_driver(slice.pool.driver);
  spec.set_node_name(slice.nodeName);
  spec.mutable_pool()->set_name(slice.pool.name);
  spec.mutable_pool()->set_generation(slice.generation);
  spec.mutable_pool()->set_resource_slice_count(slice.sliceCount);
  for (const Device& device : slice.content->devices) write(device, *spec.add_devices());
  for (const CounterSet& set : slice.content->counterSets) write(set, *spec.add_shared_counters());
  return wire.SerializeAsString();
}

std::optional<PodSpec> podResourcesFromProtobuf(const std::string& bytes) {
  proto::Pod wire;
  PodSpec spec;
  const bool valid =
      wire.ParseFromString(bytes) && read(wire.spec().containers(), spec.containers) &&
      read(wire.spec().init_containers(), spec.initContainers) &&
      read(wire.spec().resources(), spec.resources) && read(wire.spec().overhead(), spec.overhead);
  if (!valid) return std::nullopt;
  if (wire.spec().has_priority()) spec.priority = wire.spec().priority();
  for (const proto::PodResourceClaim& claim : wire.spec().resource_claims())
    spec.claims.push_back({claim.name()});
  return spec;
}

std::optional<Node> nodeResourcesFromProtobuf(const std::string& bytes) {
  proto::Node wire;
  Node node;
  const bool valid = wire.ParseFromString(bytes) && read(wire.status().capacity(), node.capacity) &&
                     read(wire.status().allocatable(), node.allocatable);
  if (!valid) return std::nullopt;
  const auto& labels = wire.metadata().labels();
  node.meta.labels = StringMap(StringMap::Entries(labels.begin(), labels.end()));
  return node;
}

}  // namespace gpuscale::kube
