#pragma once

#include <cstdint>
#include <vector>

namespace gpuscale::kube {
struct DeviceAlternative;
struct DeviceRequest;
}  // namespace gpuscale::kube

namespace gpuscale::estimator {

struct ClaimNeed;

/// One device that one of several pods was given. It points into their Shape.
struct Grant {
  std::int64_t pod = 0;             ///< Counted from 0 among the pods that were placed together.
  std::uint32_t device = 0;         ///< In the node's Inventory.
  const ClaimNeed* need = nullptr;  ///< Null if it stands for an extended resource.
  const kube::DeviceRequest* request = nullptr;
  const kube::DeviceAlternative* alternative = nullptr;

  /// It is one of Volcano's cards, and `device` is its index.
  [[nodiscard]] bool isSharedCard() const { return request == nullptr; }
};

/// In the order of their pods.
using Grants = std::vector<Grant>;

}  // namespace gpuscale::estimator
