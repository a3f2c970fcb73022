#include "gpu/device_plugin.h"

#include <algorithm>

#include "base/integers.h"
#include "gpu/volcano.h"

namespace gpuscale::gpu {
namespace {

using Labels = kube::StringMap::Entries;

using InstanceCounts = std::map<const MigProfile*, std::int64_t>;

/// Over all cards.
InstanceCounts countInstances(const Cards& cards) {
  InstanceCounts counts;
  for (const MigInstance& instance : cards.migInstances) counts[instance.profile] += cards.count;
  return counts;
}

/// The labels under `prefix`, which describe one resource: whole cards, or instances of a profile.
void describe(const std::string& prefix, const std::string& product, std::int64_t count,
              std::int64_t memoryMib, std::int64_t replicas, Labels& labels) {
  constexpr std::size_t kLongestValue = 63;
  const std::string suffix = replicas > 1 ? "-SHARED" : "";
  labels[prefix + ".product"] =
      toLabelValue(product).substr(0, kLongestValue - suffix.size()) + suffix;
  labels[prefix + ".count"] = std::to_string(count);
  labels[prefix + ".memory"] = std::to_string(memoryMib);
  labels[prefix + ".replicas"] = std::to_string(replicas);
  labels[prefix + ".sharing-strategy"] = replicas > 1 ? "time-slicing" : "none";
}

void describeInstances(const Cards& cards, Labels& labels) {
  for (const auto& [profile, count] : countInstances(cards)) {
    const std::string name = profile->labelName();
    const std::string prefix = cards.migStrategy == MigStrategy::kSingle ? "gpu" : "mig-" + name;
    describe(prefix, cards.model.product + "-MIG-" + name, count, profile->memoryMib,
             cards.timeSlices, labels);
    for (const auto& [key, value] : {std::pair(".multiprocessors", profile->multiprocessors),
                                     {".slices.gi", profile->computeSlices()},
                                     {".slices.ci", profile->computeSlices()},
                                     {".engines.copy", profile->copyEngines},
                                     {".engines.decoder", profile->decoders},
                                     {".engines.encoder", 0},
                                     {".engines.jpeg", profile->jpegEngines},
                                     {".engines.ofa", profile->ofaEngines}}) {
      labels[prefix + key] = std::to_string(value);
    }
  }
}

const char* labelOf(MigStrategy strategy) {
  if (strategy == MigStrategy::kSingle) return "single";
  return strategy == MigStrategy::kMixed ? "mixed" : "none";
}

Labels nvidiaLabels(const Cards& cards) {
  const Model& model = cards.model;
  const DriverVersion driver = driverFor(model);
  Labels labels = {
      {"gpu.present", "true"},
      {"gpu.machine", "gpuscale"},
      {"gpu.mode", "compute"},
      {"mig.capable", migProfilesOf(model.name).empty() ? "false" : "true"},
      {"mig.strategy", labelOf(cards.migStrategy)},
      {"mps.capable", "false"},
      {"vgpu.present", "false"},
      {"cuda.driver-version.full", driver.toString()},
      {"cuda.driver-version.major", driver.major},
      {"cuda.driver-version.minor", driver.minor},
      {"cuda.driver-version.revision", driver.revision},
      {"cuda.runtime-version.full", driver.cudaMajor + '.' + driver.cudaMinor},
      {"cuda.runtime-version.major", driver.cudaMajor},
      {"cuda.runtime-version.minor", driver.cudaMinor},
      // Deprecated spellings, which are still published and selected on.
      {"cuda.driver.major", driver.major},
      {"cuda.driver.minor", driver.minor},
      {"cuda.driver.rev", driver.revision},
      {"cuda.runtime.major", driver.cudaMajor},
      {"cuda.runtime.minor", driver.cudaMinor},
  };
  describe("gpu", model.product, cards.count, model.memoryMib,
           cards.migInstances.empty() ? cards.timeSlices : 0, labels);
  describeInstances(cards, labels);
  if (!model.family.empty()) {
    labels["gpu.family"] = model.family;
    labels["gpu.compute.major"] = std::to_string(model.computeMajor);
    labels["gpu.compute.minor"] = std::to_string(model.computeMinor);
  }
  Labels prefixed;
  for (const auto& [key, value] : labels) prefixed["nvidia.com/" + key] = value;
  return prefixed;
}

/// The figures are those of the MI300X, the catalog's one AMD card.
Labels amdLabels(const Model& model) {
  std::string product = model.product;
  std::ranges::replace(product, ' ', '_');
  return {
      {"amd.com/gpu.product-name", product},
      {"amd.com/gpu.vram", std::to_string(divideUp<std::int64_t>(model.memoryMib, 1024)) + 'G'},
      {"amd.com/gpu.cu-count", "304"},
      {"amd.com/gpu.simd-count", "1216"},
      {"amd.com/gpu.family", "AI"},
      {"amd.com/gpu.device-id", "74a1"},
  };
}

}  // namespace

std::string resourceName(Vendor vendor) {
  if (vendor == Vendor::kAmd) return "amd.com/gpu";
  return vendor == Vendor::kHuawei ? "huawei.com/Ascend910" : kube::kNvidiaGpu;
}

kube::ResourceList extendedResourcesOf(const Cards& cards) {
  if (cards.exposure == Exposure::kDra) return {};
  const kube::Quantity memory(cards.count * cards.model.memoryMib);
  if (cards.exposure == Exposure::kVolcano)
    return {{kGpuNumber, kube::Quantity(cards.count)}, {kGpuMemory, memory}};
  if (cards.exposure == Exposure::kVolcanoVgpu) {
    return {{kVgpuNumber, kube::Quantity(cards.count * kDefaultSlotsPerCard)},
            {kVgpuMemory, memory},
            {kVgpuCores, kube::Quantity(cards.count * kCoresPerCard)}};
  }
  const std::string whole = resourceName(cards.model.vendor);
  if (cards.migInstances.empty()) return {{whole, kube::Quantity(cards.count * cards.timeSlices)}};
  kube::ResourceList resources;
  for (const auto& [profile, count] : countInstances(cards)) {
    const bool isSingle = cards.migStrategy == MigStrategy::kSingle;
    resources[isSingle ? whole : kMigResourcePrefix + profile->labelName()] =
        kube::Quantity(count * cards.timeSlices);
  }
  return resources;
}

Labels featureLabels(const Cards& cards) {
  if (cards.model.vendor == Vendor::kAmd) return amdLabels(cards.model);
  // Ascend's labels describe the server, not the card, and are set by its administrator.
  return cards.model.vendor == Vendor::kHuawei ? Labels() : nvidiaLabels(cards);
}

std::string toLabelValue(std::string_view product) {
  std::string value(product);
  std::ranges::replace(value, ' ', '-');
  return value;
}

}  // namespace gpuscale::gpu
