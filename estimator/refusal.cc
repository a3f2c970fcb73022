#include "estimator/refusal.h"

#include <algorithm>

#include "estimator/filters.h"
#include "estimator/topology/gate.h"

namespace gpuscale::estimator {

Reasons explainRefusal(const Snapshot& cluster, const Demand& pods, std::span<const Offer> offers,
                       const Limits& limits, const Reasons& vetoed, std::string_view otherwise) {
  const Site site(cluster);
  const Gate gate(site, *pods.shape);
  Reasons reasons;
  for (const Offer& offer : offers) {
    std::string reason = whyNot(offer.fresh, *pods.shape, cluster.resources());
    if (reason.empty()) reason = pods.obstacle;
    if (reason.empty()) reason = gate.whyNotOnNew(offer.fresh);
    if (reason.empty()) reason = whyClosed(offer, limits);
    const auto veto = std::ranges::find(vetoed, offer.name, &Reasons::value_type::first);
    if (reason.empty()) reason = veto != vetoed.end() ? veto->second : otherwise;
    if (!reason.empty()) reasons.emplace_back(offer.name, std::move(reason));
  }
  return reasons;
}

}  // namespace gpuscale::estimator
