#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "kube/devices/slice.h"
#include "kube/node.h"
#include "kube/resources.h"

namespace gpuscale::gpu {

/// True for the five resources that cluster-autoscaler takes for GPUs.
bool isKnownToAutoscaler(std::string_view resource);

/// The first of those five for which `isThere`.
std::optional<std::string_view> firstAutoscalerGpu(
    const std::function<bool(std::string_view)>& isThere);

/// The first of those five of which `resources` holds any.
std::optional<std::string_view> autoscalerGpuIn(const kube::ResourceList& resources);

/// True for those five, the catalog's resources and DRA drivers, MIG instances, Volcano's
/// resources, and the resources and drivers in `extra`.
bool isAccelerator(std::string_view name, std::span<const std::string> extra);

/// How much of a card one unit of `resource` is on a node with these labels: 1/4 for one of four
/// time slices, 3/7 for a 3g instance. Each unit of a resource in `extra` is a card. 0 for the
/// rest.
double cardShareOf(std::string_view resource, const kube::StringMap& labels,
                   std::span<const std::string> extra);

/// The same for a device of an accelerator's driver.
double cardShareOf(const std::string& driver, const kube::Device& device);

/// The cards that `resources` amount to on a node with these labels.
double countCards(const kube::ResourceList& resources, const kube::StringMap& labels,
                  std::span<const std::string> extra);

/// The cards of one pool of an accelerator's driver. Instances count as the card that they are on.
std::int64_t countCards(std::span<const kube::Device> devices);

}  // namespace gpuscale::gpu
