#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kube/devices/slice.h"
#include "kube/selector.h"

// The demand side of Dynamic Resource Allocation: what pods ask for, and what they were given.
namespace gpuscale::kube {

inline constexpr std::array kDeviceKinds = {Kind::kDeviceClass, Kind::kResourceClaim,
                                            Kind::kResourceClaimTemplate, Kind::kResourceSlice};

inline bool isDeviceKind(Kind kind) {
  return std::ranges::count(kDeviceKinds, kind) > 0;
}

inline constexpr std::int64_t kMaxDevicesPerClaim = 32;
inline constexpr std::int64_t kMaxPodsPerClaim = 256;

struct DeviceSelector {
  std::string expression;  ///< CEL.
  std::string location;    ///< Where it was read, for a message about it.
};

struct DeviceClass : Object {
  DeviceClass() : Object(Kind::kDeviceClass) {}

  std::vector<DeviceSelector> selectors;
  std::string extendedResourceName;
};
using DeviceClassPtr = std::shared_ptr<const DeviceClass>;

/// One way to meet a request: its `exactly`, or an entry of its `firstAvailable`.
struct DeviceAlternative {
  std::string name;  ///< Empty for `exactly`.
  std::string className;
  std::vector<DeviceSelector> selectors;
  std::optional<std::int64_t> count = 1;  ///< Empty for `allocationMode: All`.
  bool adminAccess = false;
  std::vector<Toleration> tolerations;
  ResourceList capacity;
};

struct DeviceRequest {
  std::string name;
  std::vector<DeviceAlternative> alternatives;  ///< Never empty.

  /// "request", or "request/subrequest".
  [[nodiscard]] std::string nameOf(const DeviceAlternative& alternative) const {
    return alternative.name.empty() ? name : name + '/' + alternative.name;
  }
};

struct DeviceConstraint {
  std::vector<std::string> requests;  ///< Empty covers them all.
  std::string attribute;              ///< With its domain.
  bool wantsDistinct = false;         ///< The devices all differ in it; otherwise they all agree.
};

struct ClaimSpec {
  std::vector<DeviceRequest> requests;
  std::vector<DeviceConstraint> constraints;
};
using ClaimSpecPtr = std::shared_ptr<const ClaimSpec>;

struct AllocatedDevice {
  std::string request;
  PoolId pool;
  std::string device;
  bool adminAccess = false;  ///< It then reserves nothing.
  std::string shareId;       ///< With `consumed`, set for a share of a shareable device.
  ResourceList consumed;
};

struct Allocation {
  std::vector<AllocatedDevice> devices;
  std::vector<NodeSelectorTerm> nodes;  ///< Where they can be used. Empty is everywhere.
};

/// A pod that may use a claim.
struct Consumer {
  std::string name;
  std::string uid;
};

struct ResourceClaim : Object {
  ResourceClaim() : Object(Kind::kResourceClaim) {}

  ClaimSpecPtr spec;  ///< Never null.
  std::optional<Allocation> allocation;
  std::vector<Consumer> reservedFor;
};
using ClaimPtr = std::shared_ptr<const ResourceClaim>;

struct ResourceClaimTemplate : Object {
  ResourceClaimTemplate() : Object(Kind::kResourceClaimTemplate) {}

  ClaimSpecPtr spec;  ///< Never null.
};

}  // namespace gpuscale::kube
