#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "kube/quantity.h"

namespace gpuscale::kube {

inline constexpr const char* kCpu = "cpu";
inline constexpr const char* kMemory = "memory";
inline constexpr const char* kPods = "pods";
inline constexpr const char* kEphemeralStorage = "ephemeral-storage";
inline constexpr const char* kNvidiaGpu = "nvidia.com/gpu";

/// What kNvidiaGpu was called before device plugins.
inline constexpr const char* kLegacyNvidiaGpu = "alpha.kubernetes.io/nvidia-gpu";

using ResourceList = std::map<std::string, Quantity, std::less<>>;

/// A resource with a vendor's domain. It comes in whole units, and its request equals its limit.
bool isExtendedResource(std::string_view name);

bool isHugePages(std::string_view name);

/// True if a pod may ask for it as a whole, and not only by container.
inline bool worksAtPodLevel(std::string_view name) {
  return name == kCpu || name == kMemory || isHugePages(name);
}

/// Zero for a resource that is not listed.
Quantity quantityOf(const ResourceList& list, std::string_view name);

/// Adds each of `other` to `total`.
void addTo(ResourceList& total, const ResourceList& other);

/// Raises each of `total` to at least `other`.
void raiseTo(ResourceList& total, const ResourceList& other);

/// The integer that the scheduler counts: millicores of cpu, whole units of anything else.
std::int64_t toAmount(std::string_view name, const Quantity& quantity);

/// Such an amount as people write it: "1500m", "16Gi".
std::string formatAmount(std::string_view name, std::int64_t amount);

}  // namespace gpuscale::kube
