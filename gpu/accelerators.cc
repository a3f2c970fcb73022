#include "gpu/accelerators.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "gpu/device_plugin.h"
#include "gpu/dra_driver.h"
#include "gpu/volcano.h"

namespace gpuscale::gpu {
namespace {

/// In the order in which cluster-autoscaler looks for them.
constexpr auto kAutoscalerGpus =
    std::to_array<std::string_view>({kube::kNvidiaGpu, "habana.ai/gaudi", "gpu.intel.com/xe",
                                     "amd.com/gpu", "microsoft.com/directx"});

constexpr std::string_view kSharedGpu = "nvidia.com/gpu.shared";

bool isWholeCard(std::string_view resource, std::span<const std::string> extra) {
  return isKnownToAutoscaler(resource) || resource == resourceName(Vendor::kHuawei) ||
         resource == kGpuNumber || std::ranges::find(extra, resource) != extra.end();
}

/// `profile` is such as "3g.20gb". Only the A30 has four compute slices and not seven.
double shareOfProfile(std::string_view profile, std::string_view product) {
  const std::int64_t slices = parseInteger(profile.substr(0, profile.find('g'))).value_or(0);
  return static_cast<double>(slices) / (product.find("A30") != std::string_view::npos ? 4 : 7);
}

}  // namespace

bool isKnownToAutoscaler(std::string_view resource) {
  return std::ranges::find(kAutoscalerGpus, resource) != kAutoscalerGpus.end();
}

std::optional<std::string_view> firstAutoscalerGpu(
    const std::function<bool(std::string_view)>& isThere) {
  const auto* const found = std::ranges::find_if(kAutoscalerGpus, std::cref(isThere));
  return found == kAutoscalerGpus.end() ? std::nullopt : std::optional(*found);
}

std::optional<std::string_view> autoscalerGpuIn(const kube::ResourceList& resources) {
  return firstAutoscalerGpu(
      [&](std::string_view name) { return !kube::quantityOf(resources, name).isZero(); });
}

bool isAccelerator(std::string_view name, std::span<const std::string> extra) {
  return isWholeCard(name, extra) || name.starts_with(kMigResourcePrefix) || name == kSharedGpu ||
         name.starts_with("volcano.sh/gpu-") || name.starts_with("volcano.sh/vgpu-") ||
         name == kNvidiaDriver || name == kAmdDriver;
}

double cardShareOf(std::string_view resource, const kube::StringMap& labels,
                   std::span<const std::string> extra) {
  const bool isInstance = resource.starts_with(kMigResourcePrefix);
  if (!isInstance && resource != kube::kNvidiaGpu && resource != kSharedGpu) {
    return isWholeCard(resource, extra) ? 1 : 0;
  }
  // The plugin may rename a time-sliced resource, whose labels keep the plain name.
  constexpr std::string_view kRenamed = ".shared";
  if (resource.ends_with(kRenamed)) resource.remove_suffix(kRenamed.size());
  const std::string prefix(resource);
  const std::string_view product = labels.get(kProductLabel);
  double share = 1;
  if (isInstance) {
    share = shareOfProfile(resource.substr(std::string_view(kMigResourcePrefix).size()), product);
  } else if (const std::string* slices = labels.find(prefix + ".slices.gi")) {
    share = shareOfProfile(*slices, product);
  }
  const std::int64_t replicas = parseInteger(labels.get(prefix + ".replicas")).value_or(1);
  return share / static_cast<double>(std::max<std::int64_t>(replicas, 1));
}

double cardShareOf(const std::string& driver, const kube::Device& device) {
  const std::string_view profile = driver == kNvidiaDriver ? device.textOf(driver, "profile") : "";
  return profile.empty() ? 1 : shareOfProfile(profile, device.textOf(driver, "productName"));
}

double countCards(const kube::ResourceList& resources, const kube::StringMap& labels,
                  std::span<const std::string> extra) {
  double cards = 0;
  for (const auto& [name, quantity] : resources) {
    cards += cardShareOf(name, labels, extra) * static_cast<double>(quantity.value());
  }
  return cards;
}

std::int64_t countCards(std::span<const kube::Device> devices) {
  std::set<std::string_view> cards;
  for (const kube::Device& device : devices) cards.insert(cardOf(device));
  return std::ssize(cards);
}

}  // namespace gpuscale::gpu
