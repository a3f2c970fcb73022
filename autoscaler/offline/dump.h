#pragma once

#include "autoscaler/cluster_state.h"
#include "base/warnings.h"
#include "kube/manifests.h"

namespace gpuscale::autoscaler {

/// Admits `objects` as a cluster would, and puts them into `state`.
void loadDump(kube::Manifests& objects, ClusterState& state, Warnings& warnings);

}  // namespace gpuscale::autoscaler
