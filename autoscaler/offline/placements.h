#pragma once

#include <span>
#include <vector>

#include "autoscaler/offline/estimate.h"
#include "autoscaler/offline/needs.h"

namespace gpuscale::autoscaler {

/// The pods of a need that have a place.
struct Served {
  std::size_t demand = 0;
  std::int64_t count = 0;
};

/// Names the node and the devices of each such pod. `served` has an entry for each need.
std::vector<Estimate::Placement> listPlacements(const provider::NodeGroups& groups,
                                                const estimator::Snapshot& snapshot,
                                                const estimator::Errand& errand,
                                                const estimator::Plan& plan,
                                                std::span<const Need> needs,
                                                std::span<const Served> served);

}  // namespace gpuscale::autoscaler
