#pragma once

#include <vector>

#include "scheduler/filter.h"

namespace gpuscale::scheduler {

/// The nodes with the best score for `pod`, among as many feasible ones as its scheduler looks for.
/// They are in the order of the search, which goes on from where the last one stopped.
std::vector<estimator::NodeId> findBestNodes(Context& context, Filter& filter, const kube::Pod& pod,
                                             const estimator::Shape& shape);

}  // namespace gpuscale::scheduler
