#pragma once

#include "autoscaler/cluster_state.h"
#include "base/warnings.h"
#include "estimator/policy.h"
#include "kube/manifests.h"

namespace gpuscale::autoscaler {

/// Admits `objects` as a cluster would, and puts them into `state`, after the DeviceClasses of
/// `groups`. Throws InputError for a selector that does not compile.
void loadDump(const provider::NodeGroups& groups, kube::Manifests& objects, ClusterState& state,
              Warnings& warnings);

/// Under `stock`, warns of each DaemonSet that cluster-autoscaler takes for smaller than it is.
void warnOfUnseenOverhead(const kube::Manifests& objects, estimator::Policy policy,
                          Warnings& warnings);

/// In a forked snapshot, gives devices to the bound pods that have none by their claims, as the
/// scheduler would have. A dump without its ResourceClaims would else seem to have them all free.
void equipBoundPods(estimator::Snapshot& snapshot, Warnings& warnings);

}  // namespace gpuscale::autoscaler
