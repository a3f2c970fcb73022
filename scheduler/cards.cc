#include "scheduler/cards.h"

namespace gpuscale::scheduler {

const estimator::CardRoom* cardsToCheck(const estimator::NodeState& node,
                                        const estimator::Shape& shape, const CardPolicy& policy) {
  const estimator::CardRoomPtr& cards = node.room.cards();
  return shape.cards && cards && cards->serves(*shape.cards) && policy.checks(*shape.cards)
             ? cards.get()
             : nullptr;
}

gpu::CardIndices takeCards(estimator::CardRoom& cards, const gpu::CardAsk& ask,
                           const CardPolicy& policy) {
  return cards.take(ask, ask.isVgpu ? policy.vgpuOrder : estimator::CardOrder::kLowestIndexFirst)
      .value_or(gpu::CardIndices());
}

}  // namespace gpuscale::scheduler
