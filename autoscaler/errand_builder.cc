#include "autoscaler/errand_builder.h"

#include <algorithm>

#include "estimator/tariff.h"

namespace gpuscale::autoscaler {

std::size_t ErrandBuilder::add(const estimator::Demand& pods, const std::optional<Role>& role) {
  const auto [entry, isNew] = placeOfShape_.try_emplace(pods.shape->id, demands_.size());
  if (isNew) demands_.push_back({pods.shape, 0, pods.sample});
  demands_[entry->second].count += pods.count;
  if (role) members_.push_back({*role, entry->second, pods.count});
  return entry->second;
}

GangBook::Muster ErrandBuilder::finish(const GangBook& book, estimator::Errand& errand) && {
  GangBook::Muster muster = book.muster(members_);
  for (const GangBook::Members& members : members_) {
    if (muster.shortHanded.contains(members.role.group))
      demands_[members.demand].count -= members.count;
  }
  errand.demands = std::move(demands_);
  errand.gangs = muster.gangs;
  return muster;
}

void warnOfUnpriced(const estimator::Errand& errand, Warnings& warnings) {
  const auto isPriced = [](const estimator::Offer& offer) {
    return offer.pricePerHour.has_value();
  };
  if (std::ranges::none_of(errand.offers, isPriced)) return;
  const estimator::Tariff tariff(errand.offers, errand.demands, errand.limits);
  for (const std::size_t offer : tariff.unpriced()) {
    warnings.add(errand.offers[offer].name +
                 ": it could take some of the pods and has no pricePerHour, so the plan goes by "
                 "GPUs and nodes, not by price");
  }
}

}  // namespace gpuscale::autoscaler
