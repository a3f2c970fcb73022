#pragma once

#include <unordered_map>

#include "base/random.h"
#include "estimator/snapshot.h"
#include "scheduler/profile.h"
#include "scheduler/ranking.h"
#include "scheduler/scoring/fragmentation.h"

namespace gpuscale::scheduler {

/// What the scheduler's parts share, and what lasts from one round to the next.
struct Context {
  Profiles profiles;
  Random random;
  estimator::Snapshot snapshot;
  TaskMix mix;                     ///< The pods that have come to a scheduler with FGD so far.
  estimator::NodeId nextNode = 0;  ///< Where the last search for nodes stopped.
  std::unordered_map<std::uint64_t, Ranking> rankings;  ///< By shape.
};

}  // namespace gpuscale::scheduler
