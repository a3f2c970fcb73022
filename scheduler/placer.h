#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "scheduler/decision.h"
#include "scheduler/filter.h"
#include "scheduler/gangs.h"

namespace gpuscale::scheduler {

/// How far a gang got.
struct GangTrial {
  std::vector<Decision> decisions;  ///< Empty unless it reached its quorum.
  Headcount reached;                ///< With the pods that had started before.
  std::string obstacle;             ///< Why a pod found no node, if that was asked for.
};

/// Puts pods on nodes, in a what-if that ends with it. No event may arrive meanwhile.
class Placer {
 public:
  enum class Explain : std::uint8_t { kNo, kYes };

  explicit Placer(Context& context) : context_(&context), fork_(context.snapshot) {}

  /// On the node with the best score. Empty if none can take it.
  std::optional<Decision> place(const kube::PodPtr& pod, const estimator::ShapePtr& shape);

  /// On a node that is known to pass the pod's Filter.
  Decision placeOn(estimator::NodeId id, const kube::PodPtr& pod, const estimator::ShapePtr& shape);

  /// As many of the gang's pods as its quorum lacks, or none. It must have a PodGroup.
  GangTrial placeQuorum(Gang& gang, Explain explain = Explain::kNo);

  /// Devices for a pod that is on the node already. Empty if it can't have them.
  std::optional<Decision> equip(estimator::NodeId id, const kube::PodPtr& pod);

 private:
  Filter& filterFor(const estimator::Shape& shape);
  gpu::CardIndices chooseCards(const estimator::NodeState& node, const kube::Pod& pod,
                               const estimator::Shape& shape);

  Context* context_;
  estimator::Snapshot::Fork fork_;
  std::map<std::uint64_t, Filter> filters_;  // By shape.
  const Filter* current_ = nullptr;          // The one that has been told of every change.
};

}  // namespace gpuscale::scheduler
