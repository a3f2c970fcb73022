#include "advisor/import/machine.h"

#include <algorithm>

#include <fmt/format.h>

#include "advisor/import/labels.h"
#include "base/text.h"
#include "gpu/accelerators.h"
#include "gpu/device_plugin.h"
#include "kube/codec/codec.h"
#include "kube/names.h"
#include "provider/groups/node_groups.h"
#include "provider/groups/template_reader.h"

namespace gpuscale::advisor {
namespace {

/// With which cluster-autoscaler's kwok provider keeps real pods off its nodes.
constexpr std::string_view kKwokProviderTaint = "kwok-provider";

Labels lastingLabels(const Field& field) {
  Labels labels;
  for (const auto& [key, entry] : field.entries()) {
    if (key == kube::kHostnameLabel || key == kwok::kFakeLabel) continue;
    if (!kube::isQualifiedName(key)) {
      entry.fail(fmt::format("not a label's key; expected {}", kube::kQualifiedNameForm));
    }
    if (isOfOneNode(key)) {
      entry.warn(fmt::format("the label {} is live state, and is left out", key));
      continue;
    }
    labels[key] = entry.stringOr("");
    if (!kube::isLabelValue(labels[key])) entry.failExpecting(kube::kLabelValueForm);
  }
  return labels;
}

std::vector<kube::Taint> lastingTaints(const Field& list) {
  std::vector<kube::Taint> taints;
  for (const Field& field : list.items()) {
    kube::Taint taint = kube::decodeTaint(field);
    taint.added.reset();
    if (!kube::isQualifiedName(taint.key)) field["key"].failExpecting(kube::kQualifiedNameForm);
    if (!kube::isLabelValue(taint.value)) field["value"].failExpecting(kube::kLabelValueForm);
    if (taint.key == kwok::kKwokKey || taint.key == kKwokProviderTaint) continue;
    if (provider::isLiveState(taint)) {
      field.warn(fmt::format("the taint {} is live state, and is left out", taint.key));
    } else if (std::ranges::count(taints, taint) == 0) {
      taints.push_back(std::move(taint));
    }
  }
  return taints;
}

/// A device plugin takes a card that has failed off the allocatable, and leaves the capacity.
void restoreFailedCards(const Field& node, Machine& machine) {
  for (const auto& [name, capacity] : machine.capacity) {
    if (!gpu::isAccelerator(name, {}) || kube::quantityOf(machine.allocatable, name) == capacity)
      continue;
    node["status"]["allocatable"][name].warn(
        fmt::format("a node has less {} allocatable than it has in all; they all count", name));
    machine.allocatable[name] = capacity;
  }
}

}  // namespace

void Machine::offer(const std::string& resource, const kube::Quantity& amount) {
  capacity[resource] = allocatable[resource] = amount;
}

std::string Machine::label(std::string_view key) const {
  const auto found = labels.find(key);
  return found == labels.end() ? "" : found->second;
}

std::int64_t Machine::cards() const {
  provider::NodeGroup group{.pools = pools};
  group.hardware.capacity = capacity;
  group.hardware.meta.labels = kube::StringMap(labels);
  return provider::NodeGroups().cardsOf(group);
}

const gpu::DevicePool* Machine::gpuPool() const {
  const auto found = std::ranges::find_if(
      pools, [](const gpu::DevicePool& pool) { return gpu::isAccelerator(pool.driver, {}); });
  return found == pools.end() ? nullptr : &*found;
}

kube::Quantity mebibytes(std::int64_t count) {
  return kube::Quantity(count << 20U, kube::Quantity::Notation::kBinary);
}

Machine decodeMachine(const Field& node) {
  const kube::NodePtr decoded = kube::as<kube::Node>(kube::decode(kube::Kind::kNode, node));
  Machine machine{.name = decoded->meta.name,
                  .location = node.location(),
                  .capacity = decoded->capacity,
                  .allocatable = decoded->allocatable,
                  .labels = lastingLabels(node["metadata"]["labels"]),
                  .annotations = decoded->meta.annotations,
                  .taints = lastingTaints(node["spec"]["taints"])};
  kube::raiseTo(machine.capacity, machine.allocatable);
  restoreFailedCards(node, machine);
  for (const char* name : {kube::kPods, kube::kEphemeralStorage}) {
    if (machine.capacity.contains(name)) continue;
    node["status"].warn(fmt::format("a node has no {}, and its group gets the default", name));
  }
  for (const auto& [key, annotation] : node["metadata"]["annotations"].entries()) {
    if (!key.starts_with("cluster-autoscaler.kubernetes.io/")) continue;
    annotation.warn(fmt::format("the annotation {} is left out: a group has none", key));
  }
  return machine;
}

Machine decodeLabelledMachine(const Field& labels) {
  Machine machine{.name = labels[kube::kHostnameLabel].stringOr(""),
                  .location = labels.location(),
                  .labels = lastingLabels(labels)};
  labels.warn(
      "these are a node's labels alone: its GPUs are worked out from those of feature discovery, "
      "and it has no taints; `kubectl get node NAME -o yaml` has all");
  for (const std::string& resource : countedResources(machine.labels)) {
    constexpr std::int64_t kMost = 1 << 20;
    const std::int64_t units = labels[resource + ".count"].integer(0, kMost) *
                               labels[resource + ".replicas"].integerOr(1, 0, kMost);
    if (units > 0) machine.offer(resource, kube::Quantity(units));
  }
  return machine;
}

}  // namespace gpuscale::advisor
