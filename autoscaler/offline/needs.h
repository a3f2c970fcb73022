#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "autoscaler/cluster_state.h"
#include "base/warnings.h"
#include "kube/manifests.h"

namespace gpuscale::autoscaler {

/// Pods of one workload that have no node: one that is in the files, or any number still to be
/// made.
struct Need {
  kube::ObjectId workload;
  estimator::ShapePtr shape;
  std::int64_t count = 1;
  std::string podName;            ///< For a pod that is in the files.
  std::int64_t firstOrdinal = 0;  ///< Otherwise they are named as a StatefulSet's, from this on.

  /// "namespace/name" of its pod number `index`.
  [[nodiscard]] std::string nameOf(std::int64_t index) const;
};

/// In the order of the files. `state` holds the same objects.
std::vector<Need> findNeeds(const kube::Manifests& objects, ClusterState& state,
                            Warnings& warnings);

}  // namespace gpuscale::autoscaler
