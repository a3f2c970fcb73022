#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>

#include "autoscaler/loop/context.h"
#include "base/random.h"
#include "estimator/plan.h"

namespace gpuscale::autoscaler {

/// The loop's buying half: one decision in a loop. A group that refuses to grow is backed off.
class ScaleUp {
 public:
  ScaleUp(Context& context, Random random, Warnings::Sink warn)
      : context_(&context), random_(random), warnings_(std::move(warn)) {}

  /// Buys for the unschedulable pods, and for `displaced` ones. Those that need no new node are
  /// left in the forked snapshot. `clusterSize` counts the nodes that are on their way too.
  ///
  /// Returns when it will act, if the pods are all so new that it waits for more to come.
  Time run(const std::vector<estimator::Resident>& displaced, std::int64_t clusterSize, Time now);

  /// While a resize is being stored the targets are out of date, and nothing must be decided.
  [[nodiscard]] bool isResizing() const { return resizes_ > 0; }

  [[nodiscard]] std::optional<Time> lastTime() const { return lastTime_; }
  [[nodiscard]] std::int64_t count() const { return count_; }

  /// Why each group does not grow for these pods.
  estimator::Reasons explain(const estimator::Demand& pods, std::int64_t clusterSize, Time now);

 private:
  struct Market {
    std::vector<estimator::Offer> offers;  ///< One for each pool.
    estimator::Limits limits;
  };

  struct Backoff {
    Time lastFailure;
    Duration duration{};
    std::string cause;
  };

  Market market(std::int64_t clusterSize, Time now);
  bool isPlanWorthMaking(std::span<const estimator::Demand> unmet, std::int64_t clusterSize,
                         Time now);
  /// All pods at once, on the nodes that there are and on new ones. Leaves in `unmet` the rest.
  bool growByPlan(estimator::Errand errand, std::vector<estimator::Demand>& unmet,
                  std::int64_t clusterSize, Time now);
  bool growLikeAutoscaler(std::span<const estimator::Demand> demands, std::int64_t clusterSize,
                          Time now);
  void growToMinSize(std::int64_t clusterSize, Time now);
  void grow(provider::Pool& pool, std::int64_t nodes, const std::string& why);
  void backOff(const std::string& group, const std::string& cause);
  void narrateRefusals(std::span<const estimator::Demand> demands, std::int64_t clusterSize,
                       Time now);

  Context* context_;
  Random random_;
  Warnings warnings_;
  std::int64_t resizes_ = 0;   // Under way.
  estimator::Reasons vetoed_;  // By the expanders, if the last decision bought nothing.
  std::optional<Time> lastTime_;
  std::int64_t count_ = 0;
  std::map<std::string, Backoff> backoffs_;
  std::set<std::uint64_t> refusedShapes_;  // Those that the narrator has heard of.
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::autoscaler
