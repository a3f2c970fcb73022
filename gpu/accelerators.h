#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "kube/resources.h"

namespace gpuscale::gpu {

/// True for the five resources that cluster-autoscaler takes for GPUs.
bool isKnownToAutoscaler(std::string_view resource);

/// The first of those five of which `resources` holds any.
std::optional<std::string_view> autoscalerGpuIn(const kube::ResourceList& resources);

/// True for those five, the catalog's resources, MIG instances, Volcano's, and those in `extra`.
bool isAccelerator(std::string_view resource, std::span<const std::string> extra);

/// The number of whole cards in `resources`. Each unit of a resource in `extra` counts as one.
std::int64_t countCards(const kube::ResourceList& resources, std::span<const std::string> extra);

}  // namespace gpuscale::gpu
