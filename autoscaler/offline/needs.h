#pragma once

#include <cstdint>
#include <optional>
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
  kube::PodPtr sample;
  std::int64_t count = 1;
  /// Pods that are still to be made are named "<stem>-<ordinal>", from this ordinal on.
  std::optional<std::int64_t> firstOrdinal;
  std::string stem;
  std::optional<Role> role;

  /// "namespace/name" of its pod number `index`.
  [[nodiscard]] std::string nameOf(std::int64_t index) const;
};

/// In the order of the files. `state` holds the same objects. It learns of the gangs that Volcano
/// is yet to make, and of all the pods' rules, so that their shapes are final.
std::vector<Need> findNeeds(const kube::Manifests& objects, ClusterState& state,
                            Warnings& warnings);

}  // namespace gpuscale::autoscaler
