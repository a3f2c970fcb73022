#pragma once

#include <optional>

#include "provider/groups/node_groups.h"

namespace gpuscale::provider {

/// What a pod with these requests costs for an hour, if it is packed perfectly: the price of a node
/// times the largest share that the pod takes of any of its resources, in the group where that is
/// lowest. Empty if no group with a price has those resources.
std::optional<double> podPricePerHour(const NodeGroups& groups, const kube::ResourceList& requests);

}  // namespace gpuscale::provider
