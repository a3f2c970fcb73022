#pragma once

#include "proto/externalgrpc.pb.h"
#include "provider/groups/node_groups.h"

namespace gpuscale::provider {

namespace wire = clusterautoscaler::cloudprovider::v1::externalgrpc;

/// All ten fields, since cluster-autoscaler takes a missing one for zero, or crashes on it. Each is
/// the group's override, else what the autoscaler sent in either form, else that flag's default.
wire::NodeGroupAutoscalingOptions completeOptions(
    const AutoscalingOverrides& overrides, const wire::NodeGroupAutoscalingOptionsRequest& request);

}  // namespace gpuscale::provider
