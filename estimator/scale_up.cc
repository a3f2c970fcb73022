#include "estimator/scale_up.h"

#include <algorithm>

#include <fmt/format.h>

#include "estimator/expander.h"
#include "estimator/filters.h"

namespace gpuscale::estimator {
namespace {

struct Strategies {
  decltype(&packLikeAutoscaler) pack;
  std::vector<Expander> expanders;  ///< Each narrows the options that the one before has left.
};

const Strategies& strategiesOf(Policy policy) {
  static const Strategies kStock = {packLikeAutoscaler, {keepLeastWaste, keepAnyOne}};
  static const Strategies kBest = {packLikeAutoscaler,
                                   {keepLeastWaste, keepCheapest, keepFewestGpus, keepFirst}};
  return policy == Policy::kStock ? kStock : kBest;
}

std::string whyClosed(const Offer& offer, const Limits& limits) {
  if (offer.size >= offer.maxSize) return fmt::format("at its maxSize of {}", offer.maxSize);
  if (limits.nodesInCluster <= 0) return "the cluster is at --max-nodes-total";
  return offer.unavailable;
}

}  // namespace

Decision decideScaleUp(const Snapshot& cluster, std::span<const Demand> demands,
                       std::span<const Offer> offers, const Limits& limits, Policy policy,
                       Random& random) {
  const Strategies& strategies = strategiesOf(policy);
  std::vector<Option> options;
  for (std::size_t i = 0; i < offers.size(); ++i) {
    const Offer& offer = offers[i];
    if (!whyClosed(offer, limits).empty()) continue;
    const std::int64_t maxNodes =
        std::min({offer.maxSize - offer.size, limits.nodesPerScaleUp, limits.nodesInCluster});
    Packing packing = strategies.pack(cluster, offer.fresh, demands, maxNodes);
    if (packing.nodes > 0) options.push_back({i, std::move(packing)});
  }
  Decision decision;
  for (const Expander expander : strategies.expanders) {
    if (options.size() > 1) expander(options, {demands, offers, &random, &decision.outbid});
  }
  if (!options.empty()) decision.chosen = std::move(options.front());
  return decision;
}

Reasons explainRefusal(const Demand& pods, std::span<const Offer> offers, const Limits& limits,
                       const ResourceTable& resources) {
  Reasons reasons;
  for (const Offer& offer : offers) {
    std::string reason = whyNot(offer.fresh, *pods.shape, resources);
    if (reason.empty()) reason = pods.obstacle;
    if (reason.empty()) reason = whyClosed(offer, limits);
    if (!reason.empty()) reasons.emplace_back(offer.name, std::move(reason));
  }
  return reasons;
}

}  // namespace gpuscale::estimator
