#include "provider/groups/hardware_reader.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "gpu/accelerators.h"
#include "gpu/device_plugin.h"
#include "gpu/dra_driver.h"
#include "kube/codec/codec.h"
#include "kube/names.h"
#include "kwok/fake_node.h"
#include "provider/groups/cards_reader.h"
#include "provider/groups/template_reader.h"

namespace gpuscale::provider {
namespace {

/// Hardware while it is put together.
struct Draft {
  kube::ResourceList capacity;
  kube::ResourceList reserved;
  kube::StringMap::Entries labels;
  std::vector<kube::Taint> taints;
  std::string gpuType;  // The value for the GPU label.
};

Draft startFrom(const kube::Node& node) {
  Draft draft{
      .capacity = node.capacity, .labels = node.meta.labels.entries(), .taints = node.taints};
  kube::raiseTo(draft.capacity, node.allocatable);
  draft.reserved = draft.capacity;
  for (const auto& [name, quantity] : node.allocatable) draft.reserved[name] -= quantity;
  return draft;
}

void applyCards(const gpu::Cards& cards, const std::string& gpuLabel, Draft& draft) {
  // These cards replace a template's.
  const auto describesCards = [&](const auto& entry) {
    return entry.first.starts_with("nvidia.com/") || entry.first.starts_with("amd.com/") ||
           entry.first == gpuLabel || gpu::isAccelerator(entry.first, {});
  };
  std::erase_if(draft.labels, describesCards);
  std::erase_if(draft.capacity, describesCards);
  std::erase_if(draft.reserved, describesCards);
  draft.labels.merge(gpu::featureLabels(cards));
  draft.capacity.merge(gpu::extendedResourcesOf(cards));
  draft.gpuType = cards.model.name;
}

void applyCards(const gpu::Cards& cards, std::vector<gpu::DevicePool>& pools) {
  std::erase_if(pools,
                [](const gpu::DevicePool& pool) { return gpu::isAccelerator(pool.driver, {}); });
  if (cards.exposure != gpu::Exposure::kDra) return;
  pools.push_back(
      {std::string(gpu::draDriverOf(cards.model.vendor)), "", gpu::draDevicesOf(cards)});
}

void applyResources(const Field& group, Draft& draft) {
  for (const auto& [name, quantity] : kube::decodeResources(group["resources"])) {
    const auto given = draft.capacity.find(name);
    if (group["gpu"] && gpu::isAccelerator(name, {}) && given != draft.capacity.end() &&
        given->second != quantity) {
      group["resources"].fail(fmt::format("{} is {}, but gpu makes it {}; leave it to gpu", name,
                                          quantity.toString(), given->second.toString()));
    }
    draft.capacity[name] = quantity;
  }
  for (const char* name : {kube::kCpu, kube::kMemory}) {
    if (!kube::quantityOf(draft.capacity, name).isZero()) continue;
    group["resources"][name].failExpecting("an amount above zero");
  }
  if (draft.capacity[kube::kMemory].value() < (std::int64_t{1} << 20U)) {
    group["resources"][kube::kMemory].warn("a node's memory is under 1Mi; is its unit missing?");
  }
  for (const auto& [name, quantity] : kube::decodeResources(group["reserved"])) {
    draft.reserved[name] = quantity;
  }
}

void applyTaints(const Field& list, Draft& draft) {
  draft.taints.clear();
  for (const Field& field : list.items()) {
    field.allowOnly({"key", "value", "effect"});
    const kube::Taint taint = kube::decodeTaint(field);
    if (!kube::isQualifiedName(taint.key)) field["key"].failExpecting(kube::kQualifiedNameForm);
    if (!kube::isLabelValue(taint.value)) field["value"].failExpecting(kube::kLabelValueForm);
    if (isStartupOrStatusTaint(taint)) {
      field["key"].warn(
          "startup and status taints are not modelled; this is an ordinary taint to "
          "gpuscale, and nothing removes it");
    }
    for (const kube::Taint& other : draft.taints) {
      if (other.key == taint.key && other.effect == taint.effect)
        field.fail("this taint is there twice");
    }
    draft.taints.push_back(taint);
  }
}

/// cluster-autoscaler holds a node with the GPU label to be unready until it has a GPU that it
/// knows. That is wanted while such GPUs are on their way, and fatal on any other node.
void applyGpuLabel(const Field& group, const std::string& gpuLabel, Draft& draft) {
  if (gpu::autoscalerGpuIn(draft.capacity)) {
    const auto product = draft.labels.find(gpu::kProductLabel);
    if (draft.gpuType.empty())
      draft.gpuType = product != draft.labels.end() ? product->second : "gpu";
    draft.labels.try_emplace(gpuLabel, draft.gpuType);
  } else if (draft.labels.contains(gpuLabel)) {
    group["name"].warn(
        fmt::format("the nodes of {} have the label {} but no GPU that cluster-autoscaler knows, "
                    "so it will never count them as ready",
                    group["name"].string(), gpuLabel));
  }
}

}  // namespace

void decodeHardware(const Field& group, const std::string& gpuLabel, Warnings& warnings,
                    NodeGroup& into) {
  Template base = group["template"] ? readTemplate(group["template"], warnings) : Template();
  Draft draft = startFrom(base.node);
  into.pools = std::move(base.pools);
  into.classes = std::move(base.classes);
  if (const Field gpu = group["gpu"]) {
    const gpu::Cards& cards = into.cards.emplace(decodeCards(gpu));
    applyCards(cards, gpuLabel, draft);
    applyCards(cards, into.pools);
  }
  applyResources(group, draft);
  for (const auto& [key, value] : decodeLabels(group["labels"])) draft.labels[key] = value;
  if (const Field taints = group["taints"]) applyTaints(taints, draft);
  applyGpuLabel(group, gpuLabel, draft);

  kube::Node& node = into.hardware;
  node.meta.labels = kube::StringMap(std::move(draft.labels));
  node.taints = std::move(draft.taints);
  node.capacity = node.allocatable = std::move(draft.capacity);
  kwok::addNodeDefaults(node);
  for (const auto& [name, quantity] : draft.reserved) {
    const kube::Quantity capacity = kube::quantityOf(node.capacity, name);
    if (quantity > capacity) {
      group["reserved"][name].fail(fmt::format("{} is reserved, but a node has only {}",
                                               quantity.toString(), capacity.toString()));
    }
    if (!quantity.isZero()) node.allocatable[name] -= quantity;
  }
}

kube::StringMap::Entries decodeLabels(const Field& field) {
  kube::StringMap::Entries labels;
  for (const auto& [key, entry] : field.entries()) {
    if (!kube::isQualifiedName(key)) {
      entry.fail(fmt::format("not a label's key; expected {}", kube::kQualifiedNameForm));
    }
    if (key == kube::kHostnameLabel || key == kwok::kFakeLabel)
      entry.fail("gpuscale sets this label");
    labels[key] = entry.stringOr("");
    if (!kube::isLabelValue(labels[key])) entry.failExpecting(kube::kLabelValueForm);
  }
  return labels;
}

}  // namespace gpuscale::provider
