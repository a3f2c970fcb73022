#include <algorithm>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include "test/autoscaler/puzzle.h"

namespace gpuscale::test {
namespace {

using autoscaler::Estimate;
using Tie = Puzzle::Tie;

struct Landed {
  std::size_t app;
  std::string node;
  const Puzzle::Site* site;
  std::vector<std::string> cards;
};

std::vector<Landed> landingsOf(const Puzzle& puzzle, const Estimate& answer) {
  std::vector<Landed> pods;
  for (const Estimate::Placement& line :
       answer.placements.value_or(std::vector<Estimate::Placement>())) {
    const auto site =
        std::ranges::find(puzzle.sites, line.group.value_or(line.node), &Puzzle::Site::name);
    pods.push_back(
        {std::stoul(line.pod.substr(std::size("default/"))), line.node, &*site, line.devices});
  }
  return pods;
}

std::string faultOfRoom(const Puzzle& puzzle, const Landed& pod, const std::vector<Landed>& all) {
  const Puzzle::App& app = puzzle.apps[pod.app];
  Puzzle::Size used{};
  std::int64_t pods = 0;
  std::int64_t onCard = 0;
  std::int64_t onPort = 0;
  for (const Landed& other : all) {
    if (other.node != pod.node) continue;
    const Puzzle::App& its = puzzle.apps[other.app];
    std::ranges::transform(used, its.size, used.begin(), std::plus());
    ++pods;
    onCard += other.cards == pod.cards ? its.cardMemory : 0;
    onPort += app.hostPort && its.hostPort == app.hostPort ? 1 : 0;
  }
  if (!std::ranges::equal(used, pod.site->size, std::less_equal()) || pods > Puzzle::kPodsOnANode)
    return "its node is overfull";
  if (pod.cards.size() != (app.cardMemory > 0 ? 1U : 0U)) return "it has the wrong number of cards";
  if (app.cardMemory > 0 &&
      (onCard > Puzzle::kCardMemory || pod.cards[0].back() - '0' >= pod.site->cards))
    return "its card is overfull, or is not there";
  if (onPort > 1) return "its port is taken";
  if (pod.site->isTainted && !app.tolerates) return "it does not tolerate its node";
  return app.volumeZone.value_or(pod.site->zone) == pod.site->zone ? "" : "its volume is elsewhere";
}

std::string faultOfTie(const Puzzle& puzzle, const Landed& pod, const std::vector<Landed>& all) {
  const Puzzle::App& app = puzzle.apps[pod.app];
  const bool isOnNode = app.tie == Tie::kAvoidOnNode || app.tie == Tie::kJoinOnNode;
  std::int64_t near = 0;
  std::int64_t far = 0;
  for (const Landed& other : all) {
    if (&other == &pod || other.app != app.partner) continue;
    const bool isNear = isOnNode ? other.node == pod.node : other.site->zone == pod.site->zone;
    ++(isNear ? near : far);
  }
  const bool isJoined = app.partner == pod.app ? far == 0 : near > 0;
  switch (app.tie) {
    case Tie::kAvoidOnNode:
    case Tie::kAvoidInZone:
      return near == 0 ? "" : "it is beside a pod that it avoids";
    case Tie::kJoinOnNode:
    case Tie::kJoinInZone:
      return isJoined ? "" : "it is away from its partner";
    case Tie::kSpread:
      return near <= far ? "" : "its zone has too many";
    case Tie::kNone:
      break;
  }
  return "";
}

std::string faultOfBill(const Puzzle& puzzle, const Estimate& answer,
                        const std::vector<Landed>& all) {
  std::map<std::string, std::int64_t> bought;
  for (const Estimate::Purchase& purchase : answer.bill.purchases)
    bought[purchase.group] = purchase.nodes;
  std::int64_t price = 0;
  for (const Puzzle::Site& site : puzzle.sites) {
    const std::int64_t nodes = bought[site.name];
    price += nodes * site.price;
    if (nodes > site.maxSize || (site.isZeroOrMax && nodes > 0 && nodes < site.maxSize))
      return site.name + " has a size that it may not have";
  }
  for (const Landed& pod : all) {
    const std::string& group = pod.site->name;
    if (pod.site->maxSize > 0 && std::stol(pod.node.substr(group.size() + 1)) >= bought[group])
      return pod.node + " is not paid for";
  }
  if (puzzle.hasPrices && answer.bill.pricePerHour != static_cast<double>(price))
    return "the price is wrong";
  if (std::ssize(all) != answer.bill.placedPods) return "the count of pods is wrong";
  return answer.bill.totalNodes <= puzzle.maxNewNodes.value_or(1000) ? ""
                                                                     : "there are too many nodes";
}

/// Each pod in turn goes on each node so far, and on a new one of each group.
class Exhaustion {
 public:
  Exhaustion(const Puzzle& puzzle, const std::vector<std::int64_t>& counts) : puzzle_(&puzzle) {
    for (std::size_t i = 0; i < counts.size(); ++i)
      pods_.insert(pods_.end(), counts[i], puzzle.apps[i].size);
    for (const Puzzle::Site& site : puzzle.sites) {
      room_.push_back(site.maxSize);
      if (site.maxSize == 0) free_.push_back(site.size);
    }
    place(0, {});
  }

  [[nodiscard]] std::optional<Puzzle::Optimum> best() const { return best_; }

 private:
  void place(std::size_t pod, Puzzle::Optimum spent) {
    if (best_ && spent.nodes >= best_->nodes && spent.price >= best_->price) return;
    if (pod == pods_.size()) {
      const Puzzle::Optimum old = best_.value_or(spent);
      best_ = {std::min(old.nodes, spent.nodes), std::min(old.price, spent.price)};
      return;
    }
    for (std::size_t node = 0; node < free_.size(); ++node) placeOn(node, pod, spent);
    for (std::size_t i = 0; i < room_.size(); ++i) {
      if (room_[i] == 0) continue;
      --room_[i];
      free_.push_back(puzzle_->sites[i].size);
      placeOn(free_.size() - 1, pod, {spent.nodes + 1, spent.price + puzzle_->sites[i].price});
      free_.pop_back();
      ++room_[i];
    }
  }

  void placeOn(std::size_t node, std::size_t pod, Puzzle::Optimum spent) {
    const Puzzle::Size before = free_[node];
    std::ranges::transform(before, pods_[pod], free_[node].begin(), std::minus());
    if (std::ranges::min(free_[node]) >= 0) place(pod + 1, spent);
    free_[node] = before;
  }

  const Puzzle* puzzle_;
  std::vector<Puzzle::Size> pods_;
  std::vector<Puzzle::Size> free_;
  std::vector<std::int64_t> room_;
  std::optional<Puzzle::Optimum> best_;
};

}  // namespace

std::vector<std::int64_t> Puzzle::placedBy(const Estimate& answer) const {
  std::vector<std::int64_t> placed(apps.size());
  for (const Landed& pod : landingsOf(*this, answer)) ++placed[pod.app];
  return placed;
}

std::string Puzzle::faultIn(const Estimate& answer) const {
  const std::vector<Landed> all = landingsOf(*this, answer);
  for (const Landed& pod : all) {
    const std::string fault = faultOfRoom(*this, pod, all) + faultOfTie(*this, pod, all);
    if (!fault.empty()) return fmt::format("a{} on {}: {}", pod.app, pod.node, fault);
  }
  const std::vector<std::int64_t> placed = placedBy(answer);
  for (std::size_t i = 0; i < apps.size(); ++i) {
    if (placed[i] > apps[i].count || (placed[i] > 0 && placed[i] < apps[i].minMember))
      return fmt::format("a{} has {} pods", i, placed[i]);
  }
  for (const Estimate::Unplaced& line : answer.unplaced) {
    if (line.reasons.empty()) return line.workload + " is given no reason";
  }
  return faultOfBill(*this, answer, all);
}

std::optional<Puzzle::Optimum> Puzzle::optimumFor(const std::vector<std::int64_t>& pods) const {
  return Exhaustion(*this, pods).best();
}

}  // namespace gpuscale::test
