#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

/// What GPU hardware looks like to Kubernetes.
namespace gpuscale::gpu {

enum class Vendor : std::uint8_t { kNvidia, kAmd, kHuawei };

/// One kind of card.
struct Model {
  std::string name;     ///< As node-group files spell it: "A100-40GB".
  std::string product;  ///< As its driver reports it: "NVIDIA A100-SXM4-40GB".
  std::int64_t memoryMib = 0;
  Vendor vendor = Vendor::kNvidia;

  // NVIDIA's cards only. A card from outside the catalog has no family.
  std::string family;
  int computeMajor = 0;
  int computeMinor = 0;
};

std::span<const Model> catalog();

/// Ignores letter case.
std::optional<Model> findModel(std::string_view name);

}  // namespace gpuscale::gpu
