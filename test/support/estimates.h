#pragma once

#include <string>
#include <vector>

#include "autoscaler/offline/estimate.h"

namespace gpuscale::test {

struct Asked {
  estimator::Policy policy = estimator::Policy::kBest;
  std::vector<std::string> flags;
  Warnings* warnings = nullptr;
};

/// With placements. `groups` is a YAML list.
autoscaler::Estimate estimateFor(const std::string& groups, const std::string& yaml,
                                 const Asked& asked = {});

/// "<pods placed> on <new nodes by group, as JSON>".
std::string summaryOf(const autoscaler::Estimate& estimate);

}  // namespace gpuscale::test
