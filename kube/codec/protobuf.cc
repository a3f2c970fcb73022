#include "kube/codec/protobuf.h"

#include <algorithm>

#include "kube/codec/parts.h"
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
  if (time != Time()) out.set_seconds(time.time_since_epoch() / std::chrono::seconds(1));
}

/// What a client may set. The rest is the server's.
void write(const ObjectMeta& meta, proto::ObjectMeta& out) {
  out.set_name(meta.name);
  write(meta.labels, *out.mutable_labels());
  write(meta.annotations, *out.mutable_annotations());
  for (const OwnerReference& owner : meta.owners) {
    proto::OwnerReference& wire = *out.add_owner_references();
    wire.set_api_version(owner.apiVersion);
    wire.set_kind(owner.kind);
    wire.set_name(owner.name);
    wire.set_uid(owner.uid);
    wire.set_controller(owner.controller);
  }
}

void write(const Taint& taint, proto::Taint& out) {
  out.set_key(taint.key);
  out.set_value(taint.value);
  out.set_effect(taint.effect);
  if (taint.added) write(*taint.added, *out.mutable_time_added());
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

Time timeOf(const proto::Time& wire) {
  constexpr std::int64_t kYear10000 = 253'402'300'800;
  return Time(std::chrono::seconds(std::clamp(wire.seconds(), -kYear10000, kYear10000)));
}

ObjectMeta metaOf(const proto::ObjectMeta& wire) {
  const auto mapOf = [](const auto& entries) {
    return StringMap(StringMap::Entries(entries.begin(), entries.end()));
  };
  ObjectMeta meta{.name = wire.name(),
                  .uid = wire.uid(),
                  .resourceVersion = wire.resource_version(),
                  .created = timeOf(wire.creation_timestamp()),
                  .labels = mapOf(wire.labels()),
                  .annotations = mapOf(wire.annotations())};
  if (wire.has_deletion_timestamp()) meta.deleted = timeOf(wire.deletion_timestamp());
  meta.annotations.erase(kLastAppliedAnnotation);
  for (const proto::OwnerReference& owner : wire.owner_references())
    meta.owners.push_back(
        {owner.api_version(), owner.kind(), owner.name(), owner.uid(), owner.controller()});
  return meta;
}

}  // namespace

std::string toProtobuf(const Node& node) {
  proto::Node wire;
  write(node.meta, *wire.mutable_metadata());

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

std::shared_ptr<Node> nodeFromProtobuf(const std::string& bytes) {
  google::protobuf::Arena arena;
  auto& wire = *google::protobuf::Arena::CreateMessage<proto::Node>(&arena);
  auto node = std::make_shared<Node>();
  const bool valid = wire.ParseFromString(bytes) &&
                     read(wire.status().capacity(), node->capacity) &&
                     read(wire.status().allocatable(), node->allocatable);
  if (!valid) return nullptr;
  if (node->allocatable.empty()) node->allocatable = node->capacity;
  node->meta = metaOf(wire.metadata());
  node->providerId = wire.spec().provider_id();
  node->unschedulable = wire.spec().unschedulable();
  for (const proto::Taint& taint : wire.spec().taints()) {
    node->taints.push_back({taint.key(), taint.value(), taint.effect()});
    if (taint.has_time_added()) node->taints.back().added = timeOf(taint.time_added());
  }
  const proto::NodeStatus& status = wire.status();
  node->phase = status.phase();
  for (const proto::NodeCondition& one : status.conditions()) {
    node->conditions.push_back({one.type(), one.status(), one.reason(), one.message(),
                                timeOf(one.last_heartbeat_time()),
                                timeOf(one.last_transition_time())});
  }
  node->kubeletVersion = status.node_info().kubelet_version();
  node->operatingSystem = status.node_info().operating_system();
  node->architecture = status.node_info().architecture();
  return node;
}

}  // namespace gpuscale::kube
