#pragma once

#include <cstdint>
#include <set>
#include <span>

#include "autoscaler/loop/provisioning.h"
#include "base/random.h"
#include "estimator/plan.h"

namespace gpuscale::autoscaler {

/// The loop's buying half: one decision in a loop.
class ScaleUp {
 public:
  ScaleUp(Context& context, Provisioning& provisioning, Random random)
      : context_(&context), provisioning_(&provisioning), random_(random) {}

  /// Buys for the unschedulable pods, and for `displaced` ones. Those that need no new node are
  /// left in the forked snapshot. `clusterSize` counts the nodes that are on their way too.
  ///
  /// Returns when it will act, if the pods are all so new that it waits for more to come.
  Time run(const std::vector<estimator::Resident>& displaced, std::int64_t clusterSize, Time now);

  [[nodiscard]] std::optional<Time> lastTime() const { return lastTime_; }
  [[nodiscard]] std::int64_t count() const { return count_; }

  /// Why each group does not grow for these pods.
  estimator::Reasons explain(const estimator::Demand& pods, std::int64_t clusterSize, Time now);

 private:
  struct Market {
    std::vector<estimator::Offer> offers;  ///< One for each pool.
    estimator::Limits limits;
  };

  Market market(std::int64_t clusterSize, Time now);
  bool isPlanWorthMaking(std::span<const estimator::Demand> unmet, std::int64_t clusterSize,
                         Time now);
  /// All pods at once, on the nodes that there are and on new ones. Leaves in `unmet` the rest.
  bool growByPlan(estimator::Errand errand, std::vector<estimator::Demand>& unmet,
                  std::int64_t clusterSize, Time now);
  estimator::Plan planWarily(estimator::Errand& errand);
  bool growLikeAutoscaler(std::span<const estimator::Demand> demands, std::int64_t clusterSize,
                          Time now);
  void growToMinSize(std::int64_t clusterSize, Time now);
  void grow(provider::Pool& pool, std::int64_t nodes, const std::string& why);
  void narrateRefusals(std::span<const estimator::Demand> demands, std::int64_t clusterSize,
                       Time now);

  Context* context_;
  Provisioning* provisioning_;
  Random random_;
  estimator::Reasons vetoed_;  // By the expanders, if the last decision bought nothing.
  std::optional<Time> lastTime_;
  std::int64_t count_ = 0;
  std::set<std::uint64_t> refusedShapes_;  // Those that the narrator has heard of.
};

}  // namespace gpuscale::autoscaler
