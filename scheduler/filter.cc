#include "scheduler/filter.h"

#include <algorithm>

#include "estimator/filters.h"
#include "scheduler/cards.h"
#include "scheduler/scoring/contest.h"

namespace gpuscale::scheduler {

using estimator::NodeId;
using estimator::NodeState;

Filter::Filter(Context& context, const estimator::Shape& shape)
    : snapshot_(&context.snapshot),
      shape_(&shape),
      cards_(&context.profiles.of(*shape.spec).cards),
      site_(context.snapshot) {
  estimator::ResourceTable& resources = context.snapshot.shapes().resources();
  if (cards_->needsIdleCards) idleCardsNeeded_ = requestOf(shape, resources.idOf(gpu::kGpuNumber));
  for (const Proportion& proportion : context.profiles.of(*shape.spec).proportions)
    proportions_.emplace_back(resources.idOf(proportion.resource), &proportion);
  const auto isAskedFor = [&](const auto& entry) { return requestOf(shape, entry.first) > 0; };
  if (std::ranges::any_of(proportions_, isAskedFor)) proportions_.clear();
}

bool Filter::passes(NodeId id) {
  if (!hasRoom(id) || !admits(id)) return false;
  if (shape_->ties.rules.empty()) return true;
  if (!gate_) gate_.emplace(site_, *shape_);
  return gate_->allowance(id) > 0;
}

bool Filter::hasRoom(NodeId id) const {
  const NodeState& node = (*snapshot_)[id];
  return node.isPresent() && node.room.fits(bySums(*shape_)) && hasCards(node) &&
         brokenProportion(node) == nullptr;
}

bool Filter::admits(NodeId id) {
  if (shape_->sharesClaims && snapshot_->homeOf(*shape_).value_or(id) != id) return false;
  admitted_.resize(snapshot_->nodes().size());
  std::optional<bool>& admitted = admitted_[id];
  if (!admitted) admitted = estimator::admits(*(*snapshot_)[id].node, *shape_);
  return *admitted;
}

bool Filter::hasCards(const NodeState& node) const {
  const estimator::CardRoom* cards = cardsToCheck(node, *shape_, *cards_);
  if (cards == nullptr) return true;
  if (std::ranges::count(cards->use(), 0, &estimator::CardRoom::Use::slots) < idleCardsNeeded_)
    return false;
  const gpu::CardAsk& ask = *shape_->cards;
  if (ask.shares.size() == 1) return cards->capacityFor(ask, 1) > 0;  // In any order.
  estimator::CardRoom trial = *cards;
  return !takeCards(trial, ask, *cards_).empty();
}

const Proportion* Filter::brokenProportion(const NodeState& node) const {
  for (const auto& [id, proportion] : proportions_) {
    if (node.allocatable[id] == 0) continue;
    const auto idle = static_cast<double>(node.room.free(id));
    const auto cpu = static_cast<double>(node.room.free(estimator::kCpuId) - shape_->cpu);
    const auto memory = static_cast<double>(node.room.free(estimator::kMemoryId) - shape_->memory);
    if (cpu < idle * 1e3 * proportion->cores || memory < idle * 1e9 * proportion->gigabytes)
      return proportion;
  }
  return nullptr;
}

void Filter::notePlaced(NodeId id) {
  if (gate_) gate_->addPods(id, 1);
}

void Filter::noteChange() {
  gate_.reset();
}

}  // namespace gpuscale::scheduler
