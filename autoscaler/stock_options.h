#pragma once

#include "autoscaler/cluster_state.h"
#include "autoscaler/settings.h"
#include "estimator/stock/options.h"

namespace gpuscale::autoscaler {

/// What `stock` needs to choose among `groups`, which must outlive the result. If the priority
/// expander's ConfigMap is needed and is missing or bad, `warnings` hears why, and that expander
/// keeps every group, as cluster-autoscaler's does.
estimator::StockOptions stockOptionsOf(const Settings& settings, const provider::NodeGroups& groups,
                                       ClusterState& state, Warnings& warnings);

}  // namespace gpuscale::autoscaler
