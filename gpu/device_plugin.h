#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "gpu/cards.h"
#include "kube/resources.h"
#include "kube/string_map.h"

namespace gpuscale::gpu {

inline constexpr const char* kProductLabel = "nvidia.com/gpu.product";
inline constexpr const char* kMigResourcePrefix = "nvidia.com/mig-";

/// The extended resource that a vendor's device plugin offers for whole cards.
std::string resourceName(Vendor vendor);

/// What the device plugin offers of these cards. Nothing, if they are offered through DRA.
kube::ResourceList extendedResourcesOf(const Cards& cards);

/// The labels that the vendor's feature discovery puts on a node with these cards.
kube::StringMap::Entries featureLabels(const Cards& cards);

/// A product's name as a label's value: with dashes for spaces.
std::string toLabelValue(std::string_view product);

}  // namespace gpuscale::gpu
