#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>

#include "autoscaler/loop/context.h"
#include "base/random.h"

namespace gpuscale::autoscaler {

/// The loop's buying half: at most one group grows in a loop, and one that refuses is backed off.
class ScaleUp {
 public:
  ScaleUp(Context& context, Random random) : context_(&context), random_(random) {}

  /// `clusterSize` counts the nodes that are on their way too.
  void run(std::span<const estimator::Demand> demands, std::int64_t clusterSize, Time now);

  /// While a resize is being stored the targets are out of date, and nothing must be decided.
  [[nodiscard]] bool isResizing() const { return isResizing_; }

  [[nodiscard]] std::optional<Time> lastTime() const { return lastTime_; }
  [[nodiscard]] std::int64_t count() const { return count_; }

  /// Why each group does not grow for these pods.
  estimator::Reasons explain(const estimator::Demand& pods, std::int64_t clusterSize, Time now);

 private:
  struct Backoff {
    Time lastFailure;
    Duration duration{};
    std::string cause;
  };

  std::vector<estimator::Offer> offers(Time now);
  [[nodiscard]] estimator::Limits limits(std::int64_t clusterSize) const;
  bool growForPods(std::span<const estimator::Demand> demands, std::int64_t clusterSize, Time now);
  void growToMinSize(std::int64_t clusterSize, Time now);
  void grow(provider::Pool& pool, std::int64_t nodes, const std::string& why);
  void backOff(const std::string& group, const std::string& cause);
  void narrateRefusals(std::span<const estimator::Demand> demands, std::int64_t clusterSize,
                       Time now);

  Context* context_;
  Random random_;
  bool isResizing_ = false;
  std::optional<Time> lastTime_;
  std::int64_t count_ = 0;
  std::map<std::string, Backoff> backoffs_;
  std::set<std::uint64_t> refusedShapes_;  // Those that the narrator has heard of.
  kwok::Lifetime lifetime_;
};

/// "a100: at its maxSize of 4 | t4: nvidia.com/gpu: needs 8, a node has 4".
std::string toString(const estimator::Reasons& reasons);

}  // namespace gpuscale::autoscaler
