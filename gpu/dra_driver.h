#pragma once

#include <vector>

#include "gpu/cards.h"
#include "kube/devices/claim.h"

// What the vendors' DRA drivers publish.
namespace gpuscale::gpu {

inline constexpr const char* kNvidiaDriver = "gpu.nvidia.com";
inline constexpr const char* kAmdDriver = "gpu.amd.com";

/// Empty for a vendor whose driver is not known.
std::string_view draDriverOf(Vendor vendor);

/// The pool of a node with these cards: whole ones, static MIG instances, or every instance that
/// could be cut, with a counter set for each card. Its UUIDs are those of no node in particular.
kube::SliceContent draDevicesOf(const Cards& cards);

/// `content` with UUIDs that no other node has.
kube::SliceContent withUuidsOf(const std::string& nodeName, kube::SliceContent content);

/// The index of the card that a device is, or is cut from, if its name starts `gpu-<index>`.
std::optional<std::int64_t> cardIndexOf(std::string_view deviceName);

/// Names the card that a device is on: "gpu-0" for "gpu-0-mig-1g5gb-19-3". For another driver's
/// device, the counter set that it consumes, or else its own name.
std::string_view cardOf(const kube::Device& device);

/// The classes that are installed with a driver.
struct BuiltInClass {
  std::string_view driver;
  kube::DeviceClassPtr deviceClass;
};
const std::vector<BuiltInClass>& builtInClasses();

}  // namespace gpuscale::gpu
