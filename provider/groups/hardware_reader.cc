#include "provider/groups/hardware_reader.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/document/text_file.h"
#include "base/text.h"
#include "gpu/accelerators.h"
#include "gpu/device_plugin.h"
#include "kube/codec/codec.h"
#include "kube/manifests.h"
#include "kube/names.h"
#include "kwok/fake_node.h"
#include "provider/groups/reader.h"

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

bool isStrippedByAutoscaler(const kube::Taint& taint) {
  return taint.key.find("-taint.cluster-autoscaler.kubernetes.io/") != std::string::npos;
}

/// It tells of one node's condition, and is no part of its kind.
bool isLiveState(const kube::Taint& taint) {
  return taint.key.starts_with("node.kubernetes.io/") ||
         taint.key.starts_with("node.cloudprovider.kubernetes.io/") ||
         isStrippedByAutoscaler(taint) || taint.key == kube::kToBeDeletedTaint ||
         taint.key == kube::kDeletionCandidateTaint || taint.key == kwok::kKwokKey;
}

Draft readTemplate(const Field& field, Warnings& warnings) {
  const std::array paths = {relativeTo(field.source(), field.string())};
  kube::Manifests nodes = kube::readManifests(paths, warnings);
  std::erase_if(nodes, [](const auto& object) { return object->kind != kube::Kind::kNode; });
  if (nodes.size() != 1) field.fail(fmt::format("expected one Node there, found {}", nodes.size()));

  const kube::NodePtr node = kube::as<kube::Node>(nodes.front());
  Draft draft{
      .capacity = node->capacity, .labels = node->meta.labels.entries(), .taints = node->taints};
  kube::raiseTo(draft.capacity, node->allocatable);
  draft.reserved = draft.capacity;
  for (const auto& [name, quantity] : node->allocatable) draft.reserved[name] -= quantity;
  draft.labels.erase(kube::kHostnameLabel);
  std::erase_if(draft.taints, isLiveState);
  return draft;
}

gpu::Model decodeModel(const Field& field) {
  gpu::Model model;
  if (const Field name = field["model"]) {
    const std::optional<gpu::Model> known = gpu::findModel(name.string());
    std::vector<std::string_view> names;
    for (const gpu::Model& entry : gpu::catalog()) names.emplace_back(entry.name);
    if (!known) {
      name.fail(
          fmt::format("{} is not in the catalog (give product and memory for another card); {}",
                      quote(name.string()), suggest(name.string(), names)));
    }
    model = *known;
  } else if (!field["product"] || !field["memory"]) {
    field.fail("expected a model, or both product and memory");
  }
  if (const Field product = field["product"]) {
    model.product = product.string();
    const std::string label = gpu::toLabelValue(model.product);
    if (label.empty() || !kube::isLabelValue(label)) product.failExpecting(kube::kLabelValueForm);
    if (model.name.empty()) model.name = label;
  }
  if (const Field memory = field["memory"]) {
    model.memoryMib = kube::decodeQuantity(memory).value() / (std::int64_t{1} << 20U);
    if (model.memoryMib < 1) memory.failExpecting("one card's memory with its unit, such as 24Gi");
  }
  return model;
}

void applyGpu(const Field& field, const std::string& gpuLabel, Draft& draft) {
  field.allowOnly({"model", "product", "memory", "count", "expose", "timeSlices", "mig"});
  refuseUnsupported(field["timeSlices"], "time-slicing");
  refuseUnsupported(field["mig"], "MIG");
  const std::string expose =
      field["expose"].oneOf({"", "device-plugin", "dra", "volcano", "volcano-vgpu"});
  if (expose != "device-plugin") refuseUnsupported(field["expose"], expose);

  const gpu::Cards cards{decodeModel(field), field["count"].integer(1, 1024)};
  // These cards replace a template's.
  const auto describesCards = [&](const auto& entry) {
    return entry.first.starts_with("nvidia.com/") || entry.first.starts_with("amd.com/") ||
           entry.first == gpuLabel || gpu::isAccelerator(entry.first, {});
  };
  std::erase_if(draft.labels, describesCards);
  std::erase_if(draft.capacity, describesCards);
  std::erase_if(draft.reserved, describesCards);
  draft.labels.merge(gpu::featureLabels(cards));
  draft.capacity[gpu::resourceName(cards.model.vendor)] = kube::Quantity(cards.count);
  draft.gpuType = cards.model.name;
}

void applyResources(const Field& group, Draft& draft) {
  for (const auto& [name, quantity] : kube::decodeResources(group["resources"])) {
    const auto given = draft.capacity.find(name);
    if (group["gpu"] && gpu::isAccelerator(name, {}) && given != draft.capacity.end() &&
        given->second != quantity) {
      group["resources"].fail(fmt::format("{} is {}, but gpu.count is {}; leave it to gpu", name,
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

void applyLabels(const Field& field, Draft& draft) {
  for (const auto& [key, entry] : field.entries()) {
    if (!kube::isQualifiedName(key)) {
      entry.fail(fmt::format("not a label's key; expected {}", kube::kQualifiedNameForm));
    }
    if (key == kube::kHostnameLabel || key == kwok::kFakeLabel)
      entry.fail("gpuscale sets this label");
    draft.labels[key] = entry.stringOr("");
    if (!kube::isLabelValue(draft.labels[key])) entry.failExpecting(kube::kLabelValueForm);
  }
}

void applyTaints(const Field& list, Draft& draft) {
  draft.taints.clear();
  for (const Field& field : list.items()) {
    field.allowOnly({"key", "value", "effect"});
    const kube::Taint taint = kube::decodeTaint(field);
    if (!kube::isQualifiedName(taint.key)) field["key"].failExpecting(kube::kQualifiedNameForm);
    if (!kube::isLabelValue(taint.value)) field["value"].failExpecting(kube::kLabelValueForm);
    if (isStrippedByAutoscaler(taint)) {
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
                    "so it will never "
                    "count them as ready",
                    group["name"].string(), gpuLabel));
  }
}

}  // namespace

kube::Node decodeHardware(const Field& group, const std::string& gpuLabel, Warnings& warnings) {
  Draft draft = group["template"] ? readTemplate(group["template"], warnings) : Draft();
  if (const Field gpu = group["gpu"]) applyGpu(gpu, gpuLabel, draft);
  applyResources(group, draft);
  applyLabels(group["labels"], draft);
  if (const Field taints = group["taints"]) applyTaints(taints, draft);
  applyGpuLabel(group, gpuLabel, draft);

  kube::Node node;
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
  return node;
}

}  // namespace gpuscale::provider
