#include "estimator/round_robin.h"

#include <algorithm>
#include <utility>

#include "estimator/filters.h"
#include "estimator/topology/gate.h"

namespace gpuscale::estimator {

std::int64_t totalOf(const std::vector<Share>& shares) {
  std::int64_t total = 0;
  for (const Share& share : shares) total += share.count * share.nodes;
  return total;
}

std::size_t playRounds(std::int64_t count, std::vector<Share>& shares) {
  const auto dealtAfter = [&](std::int64_t rounds) {
    Int128 dealt = 0;
    for (const Share& share : shares) dealt += Int128{std::min(share.count, rounds)} * share.nodes;
    return dealt;
  };
  // The last round is the first after which no pod is left, or no room.
  std::int64_t lastRound = std::ranges::max_element(shares, {}, &Share::count)->count;
  for (std::int64_t low = 1; low < lastRound;) {
    const std::int64_t middle = low + ((lastRound - low) / 2);
    if (dealtAfter(middle) >= count) {
      lastRound = middle;
    } else {
      low = middle + 1;
    }
  }

  auto left = static_cast<std::int64_t>(count - dealtAfter(lastRound - 1));
  std::size_t last = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const std::int64_t lucky = shares[i].count >= lastRound ? std::min(left, shares[i].nodes) : 0;
    shares[i].count = std::min(shares[i].count, lastRound - 1);
    if (lucky == 0) continue;
    const Share rest{shares[i].node, shares[i].count, {}, shares[i].nodes - lucky};
    shares[i].nodes = lucky;
    ++shares[i].count;
    left -= lucky;
    last = i;
    if (rest.nodes > 0) shares.insert(shares.begin() + static_cast<std::ptrdiff_t>(i) + 1, rest);
  }
  std::erase_if(shares, [](const Share& share) { return share.count == 0; });
  return last;
}

std::int64_t openCapacityOf(const NodeState& state, const Shape& shape, std::int64_t most) {
  const std::int64_t capacity = capacityOf(state, shape, most);
  return capacity > 0 && !state.node->unschedulable ? capacity : 0;
}

template <typename Use>
void RoundRobin::visit(const Hand& hand, std::size_t nodes, const CapacityOf& capacityOf,
                       const Use& use) const {
  const auto firstFrom = [&](std::size_t node) {
    return hand.sieve != nullptr ? hand.sieve->firstFrom(node) : node;
  };
  const std::size_t start = next_ < nodes ? next_ : 0;
  for (const auto& [from, to] : {std::pair(start, nodes), {0, start}}) {
    for (std::size_t node = firstFrom(from); node < to; node = firstFrom(node + 1)) {
      const std::int64_t capacity = capacityOf(node);
      if (capacity > 0 && !use(node, capacity)) return;
      if (capacity <= 0 && hand.sieve != nullptr) hand.sieve->ruleOut(node);
    }
  }
}

std::vector<Share> RoundRobin::deal(const Hand& hand, std::size_t nodes,
                                    const CapacityOf& capacityOf) {
  if (hand.count <= 0) return {};
  if (hand.staysTogether || (hand.gate != nullptr && hand.gate->hasRules()))
    return dealOneByOne(hand, nodes, capacityOf);
  std::vector<Share> shares;
  visit(hand, nodes, capacityOf, [&](std::size_t node, std::int64_t capacity) {
    shares.push_back({node, std::min(capacity, hand.count)});
    return std::ssize(shares) < hand.count;
  });
  if (shares.empty()) return shares;
  const std::size_t last = playRounds(hand.count, shares);
  next_ = shares[last].node + 1;
  return shares;
}

std::vector<Share> RoundRobin::dealOneByOne(const Hand& hand, std::size_t nodes,
                                            const CapacityOf& capacityOf) {
  struct Seat {
    std::size_t node;
    std::int64_t capacity;
    std::int64_t dealt = 0;
  };
  std::optional<std::size_t> home = hand.home;
  std::int64_t left = hand.count;
  const auto offerOne = [&](Seat& seat) {
    if (left == 0 || seat.dealt == seat.capacity || home.value_or(seat.node) != seat.node) return;
    if (hand.gate != nullptr && hand.gate->allowance(hand.firstInGate + seat.node) == 0) return;
    if (hand.gate != nullptr) hand.gate->addPods(hand.firstInGate + seat.node, 1);
    if (hand.staysTogether) home = seat.node;
    ++seat.dealt;
    --left;
    next_ = seat.node + 1;
  };

  std::vector<Seat> seats;
  visit(hand, nodes, capacityOf, [&](std::size_t node, std::int64_t capacity) {
    offerOne(seats.emplace_back(Seat{node, capacity}));
    return left > 0;
  });
  for (std::int64_t before = hand.count; left > 0 && left < std::exchange(before, left);)
    std::ranges::for_each(seats, offerOne);

  std::vector<Share> shares;
  for (const Seat& seat : seats) {
    if (seat.dealt > 0) shares.push_back({seat.node, seat.dealt});
  }
  return shares;
}

std::vector<Share> RoundRobin::place(Snapshot& snapshot, const Demand& pods) {
  return place(snapshot, pods, snapshot.sieveOf(*pods.shape),
               [&](NodeId id) { return openCapacityOf(snapshot[id], *pods.shape, pods.count); });
}

std::vector<Share> RoundRobin::place(Snapshot& snapshot, const Demand& pods, Sieve& sieve,
                                     const CapacityOf& capacityOf) {
  const Shape& shape = *pods.shape;
  const Site site(snapshot);
  Gate gate(site, shape);
  std::vector<Share> shares =
      deal({pods.count, snapshot.homeOf(shape), shape.sharesClaims, &gate, 0, &sieve},
           snapshot.nodes().size(), capacityOf);
  for (Share& share : shares)
    share.grants = snapshot.place(share.node, {pods.shape, share.count, pods.sample});
  return shares;
}

}  // namespace gpuscale::estimator
