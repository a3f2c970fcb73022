#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "estimator/plan.h"

// How good a plan is.
namespace gpuscale::estimator {

/// No plan that places the same pods can go below either figure. A plan that reaches one is the
/// best by that measure, and one that does not may be too.
struct LowerBound {
  std::int64_t nodes = 0;
  std::optional<double> pricePerHour;  ///< Empty if a group that could take a pod has no price.
};

LowerBound lowerBoundOf(const Snapshot& cluster, const Errand& errand, const Plan& plan);

/// What a plan buys and leaves unused.
struct Stranded {
  double gpus = 0;  ///< Physical cards. A slice or a share counts as its part of one.
  std::map<std::string, double> resources;  ///< Cores of cpu, bytes of memory, and extended ones.
};

/// `accelerators` are the resources and drivers that the user counts as such.
Stranded strandedBy(const Snapshot& cluster, const Errand& errand, const Plan& plan,
                    std::span<const std::string> accelerators);

}  // namespace gpuscale::estimator
