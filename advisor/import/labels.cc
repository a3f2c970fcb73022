#include "advisor/import/labels.h"

#include <algorithm>
#include <array>
#include <span>

#include "gpu/device_plugin.h"
#include "provider/groups/node_groups.h"

namespace gpuscale::advisor {
namespace {

using Texts = std::span<const std::string_view>;

constexpr auto kPoolLabels = std::to_array<std::string_view>(
    {"eks.amazonaws.com/nodegroup", "alpha.eksctl.io/nodegroup-name",
     "cloud.google.com/gke-nodepool", "kubernetes.azure.com/agentpool", "agentpool",
     "karpenter.sh/nodepool", "karpenter.sh/provisioner-name", "kops.k8s.io/instancegroup",
     "doks.digitalocean.com/node-pool", "hcloud/node-group", "run.ai/simulated-gpu-node-pool",
     "nodepool", "node-pool", "nodegroup", "node-group", "pool"});

constexpr auto kInstanceTypeLabels = std::to_array<std::string_view>(
    {"node.kubernetes.io/instance-type", "beta.kubernetes.io/instance-type"});

/// Each of these is a part of a key.
constexpr auto kGpuNameParts = std::to_array<std::string_view>(
    {"gpu.product", "gpu-card-model", "gpu-model", "gpu-name", "gpu-type", "accelerator"});

constexpr auto kDefiningParts = std::to_array<std::string_view>(
    {"node-role.kubernetes.io/", "capacityType", "capacity-type", "gke-spot", "gke-preemptible",
     "scalesetpriority", "nvidia.com/gpu.count", "nvidia.com/mig.strategy"});

constexpr auto kIncidentalParts =
    std::to_array<std::string_view>({"feature.node.kubernetes.io/", "nvidia.com/", "topology",
                                     "version", "Version", "-image", "k8s.io/cloud-provider-aws"});

bool holdsAny(std::string_view key, Texts parts) {
  return std::ranges::any_of(parts,
                             [&](auto part) { return key.find(part) != std::string_view::npos; });
}

std::string firstValue(const Machine& machine, Texts keys) {
  for (const std::string_view key : keys) {
    if (std::string value = machine.label(key); !value.empty()) return value;
  }
  return "";
}

}  // namespace

LabelRole roleOfLabel(std::string_view key) {
  if (std::ranges::count(kPoolLabels, key) > 0) return LabelRole::kPool;
  if (std::ranges::count(kInstanceTypeLabels, key) > 0) return LabelRole::kInstanceType;
  if (holdsAny(key, kGpuNameParts)) return LabelRole::kGpuName;
  if (holdsAny(key, kDefiningParts)) return LabelRole::kDefining;
  if (key.ends_with(kube::kArchLabel) || key.ends_with(kube::kOsLabel)) return LabelRole::kPlatform;
  if (key.ends_with("/zone") || key.ends_with("/zone-id") || key.ends_with("/region"))
    return LabelRole::kZonal;
  return holdsAny(key, kIncidentalParts) ? LabelRole::kIncidental : LabelRole::kOwn;
}

bool isOfOneNode(std::string_view key) {
  constexpr auto kEndings =
      std::to_array<std::string_view>({"/hostname", "csi/node", "/node-name", "/nodename",
                                       "/instance-id", "/node-id", "timestamp"});
  return std::ranges::any_of(kEndings, [&](auto ending) { return key.ends_with(ending); });
}

std::string poolNameOf(const Machine& machine) {
  const std::string_view own = machine.annotations.get(provider::kGroupAnnotation);
  return own.empty() ? firstValue(machine, kPoolLabels) : std::string(own);
}

std::string instanceTypeOf(const Machine& machine) {
  return firstValue(machine, kInstanceTypeLabels);
}

std::string gpuNameOf(const Machine& machine) {
  for (const std::string_view part : kGpuNameParts) {
    for (const auto& [key, value] : machine.labels) {
      if (key.find(part) != std::string::npos && !value.empty()) return value;
    }
  }
  const gpu::DevicePool* pool = machine.gpuPool();
  if (pool == nullptr || pool->content.devices.empty()) return "";
  return std::string(pool->content.devices.front().textOf(pool->driver, "productName"));
}

std::vector<std::string> countedResources(const Labels& labels) {
  constexpr std::string_view kSuffix = ".count";
  std::vector<std::string> resources;
  for (const auto& [key, value] : labels) {
    if (!key.ends_with(kSuffix)) continue;
    std::string resource = key.substr(0, key.size() - kSuffix.size());
    if (resource == kube::kNvidiaGpu || resource.starts_with(gpu::kMigResourcePrefix))
      resources.push_back(std::move(resource));
  }
  return resources;
}

}  // namespace gpuscale::advisor
