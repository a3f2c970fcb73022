#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "simulator/scenario/scenario.h"
#include "simulator/study/study.h"

namespace gpuscale::simulator {

using DocumentPtr = std::shared_ptr<const Document>;

/// The runs of a Study, before they are played.
struct StudyPlan {
  struct Entry {
    DocumentPtr scenario;
    Overrides overrides;
    Label label;
  };

  Study::Identity identity;
  std::vector<Entry> entries;
};

/// The matrix of the scenario's `sweep`, less the axes that `overrides` settle. Empty if it has
/// none. Throws InputError.
std::optional<StudyPlan> planSweep(const DocumentPtr& scenario, const Overrides& overrides);

/// Each of `scenarios` under each of `policies`, or under its own if there are none. Throws
/// InputError unless that makes two runs or more.
StudyPlan planComparison(std::span<const DocumentPtr> scenarios,
                         std::span<const estimator::Policy> policies, const Overrides& overrides);

}  // namespace gpuscale::simulator
