#pragma once

#include <cstddef>
#include <vector>

#include "autoscaler/offline/needs.h"
#include "autoscaler/settings.h"
#include "estimator/plan.h"

namespace gpuscale::autoscaler {

/// What some files ask of the estimator.
struct Question {
  std::vector<Need> needs;
  std::vector<std::size_t> demandOf;  ///< For each need.
  estimator::Errand errand;
  GangBook::Muster muster;
};

/// Loads `objects` into `state`, which is empty: their nodes and bound pods are the cluster. Their
/// unbound pods, and those that their workloads still lack, want a place.
Question pose(const provider::NodeGroups& groups, kube::Manifests objects, const Settings& settings,
              ClusterState& state, Warnings& warnings);

}  // namespace gpuscale::autoscaler
