#include "estimator/best/draft.h"

#include <algorithm>
#include <tuple>

namespace gpuscale::estimator::best {

Draft::Draft(const Model& model, const Counts& owed)
    : model_(&model),
      owed_(&owed),
      left_(model.wanted),
      used_(model.kinds.size()),
      limits_(model.limits) {}

std::int64_t Draft::owedOf(std::size_t demand) const {
  const std::int64_t placed = model_->wanted[demand] - left_[demand];
  return std::clamp<std::int64_t>((*owed_)[demand] - placed, 0, left_[demand]);
}

std::int64_t Draft::roomFor(std::size_t kind) const {
  const NodeKind& of = model_->kinds[kind];
  const std::int64_t room = of.nodes - used_[kind];
  return of.offer ? std::min(room, roomInCluster(model_->problem->offers[*of.offer], limits_))
                  : room;
}

double Draft::cost() const {
  double cost = 0;
  for (std::size_t i = 0; i < used_.size(); ++i)
    cost += static_cast<double>(used_[i]) * model_->kinds[i].cost;
  return cost;
}

bool Draft::isWhole() const {
  return std::ranges::all_of(left_, [](std::int64_t count) { return count == 0; });
}

bool Draft::isBetterThan(const Draft& other) const {
  std::pair<std::int64_t, std::int64_t> moreLeft;
  for (std::size_t i = 0; i < left_.size(); ++i) {
    moreLeft.first += owedOf(i) - other.owedOf(i);
    moreLeft.second += left_[i] - other.left_[i];
  }
  if (moreLeft != decltype(moreLeft)()) return moreLeft < decltype(moreLeft)();
  Counts own(model_->problem->offers.size());
  Counts others = own;
  for (std::size_t i = 0; i < used_.size(); ++i) {
    const std::optional<std::size_t> offer = model_->kinds[i].offer;
    if (offer) std::tie(own[*offer], others[*offer]) = std::tie(used_[i], other.used_[i]);
  }
  return model_->problem->tariff.isCheaper(own, others);
}

std::int64_t Draft::add(Batch batch) {
  batch.nodes = batch.pattern.empty() ? 0 : std::min(batch.nodes, roomFor(batch.kind));
  for (const Load& load : batch.pattern)
    batch.nodes = std::min(batch.nodes, left_[load.demand] / load.count);
  if (batch.nodes <= 0) return 0;
  account(batch, batch.nodes);
  return batches_.emplace_back(std::move(batch)).nodes;
}

void Draft::remove(std::size_t batch, std::int64_t nodes) {
  account(batches_[batch], -nodes);
  batches_[batch].nodes -= nodes;
}

void Draft::tidy() {
  const auto keyOf = [](const Batch& batch) { return std::tie(batch.kind, batch.pattern); };
  std::ranges::sort(batches_, {}, keyOf);
  for (std::size_t i = 1; i < batches_.size(); ++i) {
    if (keyOf(batches_[i - 1]) == keyOf(batches_[i]))
      batches_[i].nodes += std::exchange(batches_[i - 1].nodes, 0);
  }
  std::erase_if(batches_, [](const Batch& batch) { return batch.nodes == 0; });
}

void Draft::writeTo(Layout& layout) const {
  const Problem& problem = *model_->problem;
  std::vector<std::size_t> lotsFilled(model_->kinds.size());
  for (const Batch& batch : batches_) {
    const NodeKind& kind = model_->kinds[batch.kind];
    for (std::int64_t nodes = batch.nodes; nodes > 0;) {
      std::size_t lot = 0;
      if (kind.offer) {
        lot = layout.buy(problem, *kind.offer, nodes);
      } else {
        const std::size_t next = kind.lots[lotsFilled[batch.kind]];
        lot = layout.split(next, std::min(nodes, layout.lots[next].nodes));
        if (lot == next) ++lotsFilled[batch.kind];
      }
      for (const Load& load : batch.pattern) layout.put(problem, lot, load);
      nodes -= layout.lots[lot].nodes;
    }
  }
}

void Draft::account(const Batch& batch, std::int64_t nodes) {
  used_[batch.kind] += nodes;
  for (const Load& load : batch.pattern) left_[load.demand] -= load.count * nodes;
  if (const std::optional<std::size_t> offer = model_->kinds[batch.kind].offer)
    spend(limits_, model_->problem->offers[*offer], nodes);
}

}  // namespace gpuscale::estimator::best
