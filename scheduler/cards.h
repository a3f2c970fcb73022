#pragma once

#include "estimator/snapshot.h"
#include "scheduler/profile.h"

// Volcano's cards, under one scheduler's policy.
namespace gpuscale::scheduler {

/// The node's cards, if a pod of `shape` is fitted to them one by one. Otherwise null.
const estimator::CardRoom* cardsToCheck(const estimator::NodeState& node,
                                        const estimator::Shape& shape, const CardPolicy& policy);

/// Takes cards for one pod, in the policy's order. Empty if it can't have them.
gpu::CardIndices takeCards(estimator::CardRoom& cards, const gpu::CardAsk& ask,
                           const CardPolicy& policy);

/// The shape with its cards left to the node's sums.
inline const estimator::Shape& bySums(const estimator::Shape& shape) {
  return shape.withoutCards ? *shape.withoutCards : shape;
}

}  // namespace gpuscale::scheduler
