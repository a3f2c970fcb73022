#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "gpu/catalog.h"
#include "kube/resources.h"
#include "kube/string_map.h"

namespace gpuscale::gpu {

inline constexpr const char* kProductLabel = "nvidia.com/gpu.product";

/// The cards of one node.
struct Cards {
  Model model;
  std::int64_t count = 0;
};

/// The extended resource that a vendor's device plugin offers for whole cards.
std::string resourceName(Vendor vendor);

/// The labels that the vendor's feature discovery puts on a node with these cards.
kube::StringMap::Entries featureLabels(const Cards& cards);

/// A product's name as a label's value: with dashes for spaces.
std::string toLabelValue(std::string_view product);

}  // namespace gpuscale::gpu
