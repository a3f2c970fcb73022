#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/devices/claim.h"
#include "kube/pod.h"

namespace gpuscale::scheduler {

/// Devices for one claim that had none.
struct NewAllocation {
  std::string name;                 ///< In the pod, or kube::kExtendedResourceClaim.
  std::optional<kube::Key> shared;  ///< The ResourceClaim, if it is not the pod's own.
  kube::ClaimSpecPtr spec;
  kube::Allocation allocation;
};

struct Decision {
  kube::PodPtr pod;
  std::string node;  ///< Empty if no node can take it.
  std::vector<NewAllocation> allocations;
  /// All of the pod's annotations, if they now record which of Volcano's cards it has.
  std::optional<kube::StringMap> annotations;
  /// Pods that must be gone before this decision, and those after it, are carried out.
  std::vector<kube::PodPtr> victims;
};

}  // namespace gpuscale::scheduler
