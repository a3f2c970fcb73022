#include "gpu/accelerators.h"

#include <algorithm>
#include <array>

#include "gpu/device_plugin.h"

namespace gpuscale::gpu {
namespace {

/// In the order in which cluster-autoscaler looks for them.
constexpr auto kAutoscalerGpus =
    std::to_array<std::string_view>({kube::kNvidiaGpu, "habana.ai/gaudi", "gpu.intel.com/xe",
                                     "amd.com/gpu", "microsoft.com/directx"});

bool isWholeCard(std::string_view resource, std::span<const std::string> extra) {
  return isKnownToAutoscaler(resource) || resource == resourceName(Vendor::kHuawei) ||
         resource == "volcano.sh/gpu-number" || std::ranges::find(extra, resource) != extra.end();
}

}  // namespace

bool isKnownToAutoscaler(std::string_view resource) {
  return std::ranges::find(kAutoscalerGpus, resource) != kAutoscalerGpus.end();
}

std::optional<std::string_view> autoscalerGpuIn(const kube::ResourceList& resources) {
  for (const std::string_view name : kAutoscalerGpus) {
    if (!kube::quantityOf(resources, name).isZero()) return name;
  }
  return std::nullopt;
}

bool isAccelerator(std::string_view resource, std::span<const std::string> extra) {
  return isWholeCard(resource, extra) || resource.starts_with("nvidia.com/mig-") ||
         resource == "nvidia.com/gpu.shared" || resource == "volcano.sh/gpu-memory" ||
         resource.starts_with("volcano.sh/vgpu-");
}

std::int64_t countCards(const kube::ResourceList& resources, std::span<const std::string> extra) {
  kube::Quantity cards;
  for (const auto& [name, quantity] : resources) {
    if (isWholeCard(name, extra)) cards += quantity;
  }
  return cards.value();
}

}  // namespace gpuscale::gpu
