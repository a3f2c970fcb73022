#include "gpu/device_plugin.h"

#include <algorithm>

#include "base/integers.h"

namespace gpuscale::gpu {
namespace {

using Labels = kube::StringMap::Entries;

struct DriverVersion {
  std::string major;
  std::string minor;
  std::string revision;
  std::string cudaMajor;
  std::string cudaMinor;
};

DriverVersion driverFor(const Model& model) {
  // The 470 branch was the last to drive Kepler cards.
  if (model.family == "kepler") return {"470", "256", "02", "11", "4"};
  return {"580", "105", "08", "13", "0"};
}

Labels nvidiaLabels(const Cards& cards) {
  const Model& model = cards.model;
  const DriverVersion driver = driverFor(model);
  Labels labels = {
      {"gpu.present", "true"},
      {"gpu.product", toLabelValue(model.product)},
      {"gpu.count", std::to_string(cards.count)},
      {"gpu.memory", std::to_string(model.memoryMib)},
      {"gpu.machine", "gpuscale"},
      {"gpu.mode", "compute"},
      {"gpu.replicas", "1"},
      {"gpu.sharing-strategy", "none"},
      {"mig.capable", model.migCapable ? "true" : "false"},
      {"mig.strategy", "none"},
      {"mps.capable", "false"},
      {"vgpu.present", "false"},
      {"cuda.driver-version.full", driver.major + '.' + driver.minor + '.' + driver.revision},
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
