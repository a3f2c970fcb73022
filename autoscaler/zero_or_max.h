#pragma once

#include <cstdint>
#include <optional>

#include "estimator/policy.h"
#include "provider/groups/node_groups.h"
#include "utilization/drain.h"

namespace gpuscale::autoscaler {

inline bool isZeroOrMax(const provider::NodeGroup& group) {
  return group.autoscaling.zeroOrMaxNodeScaling.value_or(false);
}

/// What keeps the nodes of a zero-or-max group of `size`, of which `removable` could otherwise go.
/// Empty if they all go, or if it is not such a group.
std::optional<utilization::Blocker> checkZeroOrMax(const provider::NodeGroup& group,
                                                   std::int64_t size, std::int64_t removable,
                                                   estimator::Policy policy);

}  // namespace gpuscale::autoscaler
