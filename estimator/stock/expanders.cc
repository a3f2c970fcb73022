#include "estimator/stock/expanders.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "estimator/judge.h"
#include "gpu/accelerators.h"

namespace gpuscale::estimator {
namespace {

/// Drops each option for which `objection` gives a reason.
template <typename Objection>
void dropIf(std::vector<Option>& options, const Choice& choice, const Objection& objection) {
  std::erase_if(options, [&](const Option& option) {
    const std::string reason = objection(option);
    if (!reason.empty()) choice.outbid->emplace_back(choice.offers[option.offer].name, reason);
    return !reason.empty();
  });
}

void keepMostPods(std::vector<Option>& options, const Choice& choice) {
  keepHighest(options, choice, "the number of pods placed", [](const Option& option) {
    return static_cast<double>(std::reduce(option.pods.begin(), option.pods.end()));
  });
}

void keepFewestNodes(std::vector<Option>& options, const Choice& choice) {
  keepLowest(options, choice, "the number of nodes",
             [&](const Option& option) { return static_cast<double>(choice.nodesOf(option)); });
}

/// cluster-autoscaler's search for the highest priority starts at -1, so a lower one is as none.
void keepHighestPriority(std::vector<Option>& options, const Choice& choice) {
  const auto priorityOf = [&](const Option& option) -> std::optional<double> {
    const auto found = choice.stock->priorities.find(choice.offers[option.offer].name);
    if (found == choice.stock->priorities.end() || found->second < -1) return std::nullopt;
    return static_cast<double>(found->second);
  };
  const auto isListed = [&](const Option& option) { return priorityOf(option).has_value(); };
  if (std::ranges::none_of(options, isListed)) return;
  dropIf(options, choice, [&](const Option& option) {
    return isListed(option) ? "" : "the priority expander gives it no priority of -1 or more";
  });
  keepHighest(options, choice, "its priority",
              [&](const Option& option) { return priorityOf(option).value_or(0); });
}

void keepOneAtRandom(std::vector<Option>& options, const Choice& choice) {
  const std::size_t drawn = options[choice.random->below(options.size())].offer;
  dropIf(options, choice, [&](const Option& option) {
    return option.offer == drawn ? "" : "the random expander drew " + choice.offers[drawn].name;
  });
}

double preferredCores(std::int64_t clusterSize) {
  constexpr auto kDoublesAbove = std::to_array<std::int64_t>({2, 6, 20, 60, 200});
  double cores = 1;
  for (const std::int64_t size : kDoublesAbove) cores *= clusterSize > size ? 2 : 1;
  return cores;
}

/// A penalty for a node far from the preferred size. It fades as more nodes are bought at once.
double unfitness(const kube::Node& node, std::int64_t count, const StockOptions& stock) {
  if (node.meta.labels.contains(stock.gpuLabel) || gpu::autoscalerGpuIn(node.allocatable))
    return 1000;
  const double ratio = kube::quantityOf(node.capacity, kube::kCpu).approximate() /
                       preferredCores(stock.registeredNodes);
  const double fading = 1 - std::tanh(static_cast<double>(count - 1) / 15);
  return 1 + ((std::max(ratio, 1 / ratio) - 1) * fading);
}

void keepBestPriced(std::vector<Option>& options, const Choice& choice) {
  const StockOptions& stock = *choice.stock;
  const auto priceOf = [&](const kube::ResourceList& requests) {
    return stock.podPrice ? stock.podPrice(requests) : std::nullopt;
  };
  std::vector<std::optional<double>> podPrices;
  podPrices.reserve(choice.demands.size());
  for (const Demand& pods : choice.demands)
    podPrices.push_back(priceOf(pods.shape->spec->totalRequests()));
  const auto worthOf = [&](const Option& option) -> std::optional<double> {
    double worth = 0;
    for (std::size_t i = 0; i < podPrices.size(); ++i) {
      const std::int64_t pods = option.pods[i];
      if (pods > 0 && !podPrices[i]) return std::nullopt;
      worth += podPrices[i].value_or(0) * static_cast<double>(pods);
    }
    return worth;
  };
  dropIf(options, choice, [&](const Option& option) {
    if (!choice.offers[option.offer].pricePerHour)
      return "the price expander drops a group with no pricePerHour";
    return worthOf(option) ? "" : "the price expander drops it, as one of its pods has no price";
  });
  // The price of a small pod goes on both sides, so that tiny pods do not make the ratio jump.
  const double damper = priceOf({{kube::kCpu, kube::Quantity::fromMilli(500)},
                                 {kube::kMemory, kube::Quantity(std::int64_t{500} << 20U)}})
                            .value_or(0);
  keepLowest(options, choice, "the price expander's score", [&](const Option& option) {
    const Offer& offer = choice.offers[option.offer];
    const std::int64_t nodes = choice.nodesOf(option);
    const double price = (offer.pricePerHour.value_or(0) * static_cast<double>(nodes)) + damper;
    if (price == 0) return 0.0;
    return unfitness(*offer.fresh.node, nodes, stock) *
           (price / (worthOf(option).value_or(0) + damper));
  });
}

void keepJudgesChoice(std::vector<Option>& options, const Choice& choice) {
  std::vector<Work> work;
  work.reserve(choice.demands.size());
  for (const Demand& pods : choice.demands) {
    const Shape& shape = *pods.shape;
    work.push_back({shape.priority, shape.spec->totalRequests(), shape.hasClaims});
  }
  std::vector<Bid> bids;
  for (const Option& option : options) {
    const Offer& offer = choice.offers[option.offer];
    bids.push_back(
        {offer.name, offer.fresh.node, choice.nodesOf(option), offer.pricePerHour, offer.cards});
    bids.back().pods = option.pods;
  }
  const Award award = judge(work, bids, choice.stock->accelerators);
  choice.outbid->insert(choice.outbid->end(), award.outbid.begin(), award.outbid.end());
  std::swap(options.front(), options[award.winner]);
  options.resize(1);
}

Expander expanderOf(ExpanderKind kind) {
  switch (kind) {
    case ExpanderKind::kLeastWaste:
      return keepLeastWaste;
    case ExpanderKind::kMostPods:
      return keepMostPods;
    case ExpanderKind::kLeastNodes:
      return keepFewestNodes;
    case ExpanderKind::kPrice:
      return keepBestPriced;
    case ExpanderKind::kPriority:
      return keepHighestPriority;
    case ExpanderKind::kGrpc:
      return keepJudgesChoice;
    case ExpanderKind::kRandom:
      break;
  }
  return keepOneAtRandom;
}

}  // namespace

std::vector<Expander> stockExpanders(const StockOptions& options) {
  std::vector<Expander> chain(options.expanders.size() + 1, keepAnyOne);
  std::ranges::transform(options.expanders, chain.begin(), expanderOf);
  return chain;
}

}  // namespace gpuscale::estimator
