#pragma once

#include <optional>
#include <vector>

#include "estimator/topology/gate.h"
#include "scheduler/context.h"

namespace gpuscale::scheduler {

/// Tells which nodes can take a pod of one shape. The nodes must stay the same while it lives.
/// Their pods may change, if it is told.
class Filter {
 public:
  /// Both must outlive it.
  Filter(Context& context, const estimator::Shape& shape);
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;

  /// All of the checks below, the node's room, and the pod's rules about other pods.
  bool passes(estimator::NodeId id);

  /// By its resources, devices and cards, and the profile's proportions.
  [[nodiscard]] bool hasRoom(estimator::NodeId id) const;
  /// By its labels and taints, and by where the pod's volumes and shared claims are.
  bool admits(estimator::NodeId id);
  [[nodiscard]] bool hasCards(const estimator::NodeState& node) const;
  /// The first of the profile's proportions that the pod would break, or null.
  [[nodiscard]] const Proportion* brokenProportion(const estimator::NodeState& node) const;

  /// One more pod of this shape is on the node.
  void notePlaced(estimator::NodeId id);
  /// Any other pods have come or gone.
  void noteChange();

 private:
  const estimator::Snapshot* snapshot_;
  const estimator::Shape* shape_;
  const CardPolicy* cards_;
  std::int64_t idleCardsNeeded_ = 0;
  std::vector<std::pair<estimator::ResourceId, const Proportion*>> proportions_;
  std::vector<std::optional<bool>> admitted_;  // By node, once that has been asked.
  estimator::Site site_;
  std::optional<estimator::Gate> gate_;  // Made when it is first needed.
};

}  // namespace gpuscale::scheduler
