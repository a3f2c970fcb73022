#include "gpu/catalog.h"

#include <vector>

#include "base/text.h"

namespace gpuscale::gpu {

std::span<const Model> catalog() {
  // Memory is what recent drivers report. It shifts a little between driver versions, so a group
  // can override it.
  static const std::vector<Model> kModels = {
      {"K80", "Tesla K80", 11441, Vendor::kNvidia, "kepler", 3, 7},
      {"V100", "Tesla V100-SXM2-16GB", 16384, Vendor::kNvidia, "volta", 7, 0},
      {"T4", "Tesla T4", 15360, Vendor::kNvidia, "turing", 7, 5},
      {"A10G", "NVIDIA A10G", 23028, Vendor::kNvidia, "ampere", 8, 6},
      {"L4", "NVIDIA L4", 23034, Vendor::kNvidia, "ada-lovelace", 8, 9},
      {"L40S", "NVIDIA L40S", 46068, Vendor::kNvidia, "ada-lovelace", 8, 9},
      {"A30", "NVIDIA A30", 24576, Vendor::kNvidia, "ampere", 8, 0},
      {"A100-40GB", "NVIDIA A100-SXM4-40GB", 40960, Vendor::kNvidia, "ampere", 8, 0},
      {"A100-80GB", "NVIDIA A100-SXM4-80GB", 81920, Vendor::kNvidia, "ampere", 8, 0},
      {"H100-80GB", "NVIDIA H100 80GB HBM3", 81559, Vendor::kNvidia, "hopper", 9, 0},
      {"H200", "NVIDIA H200", 143771, Vendor::kNvidia, "hopper", 9, 0},
      {"B200", "NVIDIA B200", 183359, Vendor::kNvidia, "blackwell", 10, 0},
      {"MI300X", "AMD Instinct MI300X OAM", 196592, Vendor::kAmd},
      {"Ascend910", "Ascend910", 32768, Vendor::kHuawei},
  };
  return kModels;
}

std::optional<Model> findModel(std::string_view name) {
  for (const Model& model : catalog()) {
    if (toLower(model.name) == toLower(trim(name))) return model;
  }
  return std::nullopt;
}

}  // namespace gpuscale::gpu
