#pragma once

#include <optional>
#include <vector>

#include "autoscaler/loop/context.h"
#include "estimator/plan.h"

namespace gpuscale::autoscaler {

/// The pods that no node has room for, not even one that is on its way.
struct UnmetDemand {
  std::vector<estimator::Demand> demands;

  /// Until then they are all so new that it waits for more to come. A loop is asked for then.
  Time actFrom = Time::min();
};

/// Places what fits of the unschedulable pods, and of `displaced` ones, into the forked snapshot,
/// and returns the rest. Pods that are too new to count are left out, with a loop asked for.
UnmetDemand findUnmetDemand(Context& context, const std::vector<estimator::Resident>& displaced,
                            Time now);

/// All pods that wait and count, whether or not some node has room, with their gangs. The pods of
/// Jobs that Volcano holds back are among them. Offers and limits are left to the caller.
estimator::Errand findWholeDemand(Context& context,
                                  const std::vector<estimator::Resident>& displaced, Time now);

}  // namespace gpuscale::autoscaler
