#include "estimator/judge.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include "base/text.h"
#include "estimator/ranking.h"
#include "gpu/accelerators.h"

namespace gpuscale::estimator {
namespace {

constexpr double kUnknown = std::numeric_limits<double>::infinity();
/// Sums of shares are not exact: seven sevenths must make one card, and equal bids must tie.
constexpr double kMargin = 1e-6;

double rounded(double number) {
  return std::round(number / kMargin) * kMargin;
}

double costOf(const Bid& bid, double nodes) {
  return bid.pricePerHour ? *bid.pricePerHour * nodes : kUnknown;
}

class Judge {
 public:
  Judge(std::span<const Work> work, std::span<const Bid> bids,
        std::span<const std::string> accelerators)
      : work_(work), bids_(bids), accelerators_(accelerators), worth_(work.size(), kUnknown) {
    for (const Bid& bid : bids) {
      for (std::size_t i = 0; i < work.size(); ++i) {
        if (bid.pods[i] > 0) worth_[i] = std::min(worth_[i], costOf(bid, shareOf(work[i], bid)));
      }
    }
  }

  /// Empty unless a CPU group should take pods off this GPU group first.
  [[nodiscard]] std::string objectionTo(const Bid& bid) const {
    for (const Bid& rival : bids_) {
      if (bid.cards == 0 || rival.cards > 0) continue;
      std::vector<std::int64_t> moved(work_.size());
      std::vector<std::int64_t> kept = bid.pods;
      for (std::size_t i = 0; i < work_.size(); ++i) {
        if (rival.pods[i] > 0 && isCpuOnly(work_[i])) moved[i] = std::min(kept[i], rival.pods[i]);
        kept[i] -= moved[i];
      }
      const double count = std::accumulate(moved.begin(), moved.end(), 0.0);
      if (count == 0) continue;
      const double stillNeeded = fewestNodes(kept, bid);
      const double spared = stillNeeded == 0 ? static_cast<double>(bid.nodes)
                                             : fewestNodes(bid.pods, bid) - stillNeeded;
      const double rivalNodes =
          static_cast<double>(rival.nodes) * loadOf(moved, rival) / loadOf(rival.pods, rival);
      const bool costsNoMore = rival.pricePerHour && bid.pricePerHour &&
                               costOf(bid, spared) <= costOf(rival, rivalNodes);
      if (spared <= 0 || costsNoMore) continue;
      return fmt::format("it would add {} for {}, which {} takes without GPUs",
                         counted(std::llround(spared), "GPU node"),
                         counted(std::llround(count), "CPU-only pod"), rival.group);
    }
    return "";
  }

  [[nodiscard]] double highestPriority(const Bid& bid) const {
    double highest = -kUnknown;
    for (std::size_t i = 0; i < work_.size(); ++i) {
      if (bid.pods[i] > 0) highest = std::max<double>(highest, work_[i].priority);
    }
    return highest;
  }

  /// 1 for a perfect packing on the cheapest nodes.
  [[nodiscard]] double priceOfWork(const Bid& bid) const {
    const double cost = costOf(bid, static_cast<double>(bid.nodes));
    if (cost == 0 || !bid.pricePerHour) return cost;
    double worth = 0;
    for (std::size_t i = 0; i < work_.size(); ++i) {
      if (bid.pods[i] > 0) worth += worth_[i] * static_cast<double>(bid.pods[i]);
    }
    return worth > 0 ? rounded(cost / worth) : kUnknown;
  }

  [[nodiscard]] double idleCards(const Bid& bid) const {
    double idle = static_cast<double>(bid.cards) * static_cast<double>(bid.nodes);
    for (std::size_t i = 0; i < work_.size(); ++i) {
      if (bid.pods[i] > 0) idle -= cardsOf(work_[i], bid) * static_cast<double>(bid.pods[i]);
    }
    return rounded(std::max(idle, 0.0));
  }

 private:
  [[nodiscard]] bool isCpuOnly(const Work& pod) const {
    return !pod.hasClaims && std::ranges::none_of(pod.requests, [&](const auto& request) {
      return !request.second.isZero() && gpu::isAccelerator(request.first, accelerators_);
    });
  }

  [[nodiscard]] double cardsOf(const Work& pod, const Bid& bid) const {
    return gpu::countCards(pod.requests, bid.node->meta.labels, accelerators_) +
           (pod.hasClaims ? 1 : 0);
  }

  /// Calls `use(resource, share)` with the share of a node that `pod` takes of each resource.
  template <typename Use>
  void forEachShare(const Work& pod, const Bid& bid, const Use& use) const {
    const auto available = [&](std::string_view name) {
      return kube::quantityOf(bid.node->allocatable, name).approximate();
    };
    for (const auto& [name, request] : pod.requests) {
      if (const double total = available(name); total > 0) use(name, request.approximate() / total);
    }
    const double places = available(kube::kPods);
    use(kube::kPods, 1 / (places > 0 ? places : 110));
    if (bid.cards > 0) use("cards", cardsOf(pod, bid) / static_cast<double>(bid.cards));
  }

  [[nodiscard]] double shareOf(const Work& pod, const Bid& bid) const {
    double largest = 0;
    forEachShare(pod, bid, [&](std::string_view /*resource*/, double share) {
      largest = std::max(largest, share);
    });
    return std::min(largest, 1.0);
  }

  /// The nodes that `pods` would fill if they packed perfectly.
  [[nodiscard]] double loadOf(std::span<const std::int64_t> pods, const Bid& bid) const {
    std::map<std::string_view, double> loads;
    double largest = 0;
    for (std::size_t i = 0; i < work_.size(); ++i) {
      if (pods[i] == 0) continue;
      forEachShare(work_[i], bid, [&](std::string_view resource, double share) {
        largest = std::max(largest, loads[resource] += share * static_cast<double>(pods[i]));
      });
    }
    return largest;
  }

  /// A lower bound: by volume, and by how many of one kind fit on a node.
  [[nodiscard]] double fewestNodes(std::span<const std::int64_t> pods, const Bid& bid) const {
    double nodes = loadOf(pods, bid);
    for (std::size_t i = 0; i < work_.size(); ++i) {
      if (pods[i] == 0) continue;
      const double perNode = std::floor((1 / shareOf(work_[i], bid)) + kMargin);
      nodes = std::max(nodes, static_cast<double>(pods[i]) / perNode);
    }
    return std::min(std::ceil(nodes - kMargin), static_cast<double>(bid.nodes));
  }

  std::span<const Work> work_;
  std::span<const Bid> bids_;
  std::span<const std::string> accelerators_;
  std::vector<double> worth_;  // Of one pod of each Work, for an hour.
};

}  // namespace

Award judge(std::span<const Work> work, std::span<const Bid> bids,
            std::span<const std::string> accelerators) {
  const Judge measures(work, bids, accelerators);
  Award award;
  std::vector<const Bid*> left;  // Never empty, as an objection needs a CPU group.
  for (const Bid& bid : bids) {
    if (std::string objection = measures.objectionTo(bid); objection.empty()) {
      left.push_back(&bid);
    } else {
      award.outbid.emplace_back(bid.group, std::move(objection));
    }
  }
  const auto narrow = [&](Prefer prefer, std::string_view measure, const auto& score) {
    keepBest(left, prefer, measure, score, &Bid::group, award.outbid);
  };
  narrow(Prefer::kHighest, "the highest priority among its pods",
         [&](const Bid* bid) { return measures.highestPriority(*bid); });
  narrow(Prefer::kLowest, "the price of a unit of work",
         [&](const Bid* bid) { return measures.priceOfWork(*bid); });
  narrow(Prefer::kLowest, "the number of idle GPUs",
         [&](const Bid* bid) { return measures.idleCards(*bid); });
  narrow(Prefer::kLowest, "the number of nodes",
         [](const Bid* bid) { return static_cast<double>(bid->nodes); });
  const Bid* winner = *std::ranges::min_element(left, {}, &Bid::group);
  for (const Bid* bid : left) {
    if (bid != winner) award.outbid.emplace_back(bid->group, "tied with " + winner->group);
  }
  award.winner = winner - bids.data();
  return award;
}

}  // namespace gpuscale::estimator
