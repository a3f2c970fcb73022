#include "estimator/round_robin.h"

#include <algorithm>

#include "estimator/filters.h"

namespace gpuscale::estimator {

std::vector<Share> RoundRobin::place(Snapshot& snapshot, const Demand& pods, Onto onto) {
  std::vector<Share> shares =
      deal(pods, snapshot.homeOf(*pods.shape), snapshot.nodes().size(), [&](NodeId id) {
        const NodeState& state = snapshot[id];
        const std::int64_t capacity = capacityOf(state, *pods.shape, pods.count);
        const bool excluded = capacity == 0 || state.node->unschedulable ||
                              (state.imagined && onto == Onto::kRealNodes);
        return excluded ? 0 : capacity;
      });
  for (Share& share : shares) {
    share.grants = snapshot.place(share.node, {pods.shape, share.count, pods.sample});
  }
  return shares;
}

std::size_t RoundRobin::trimTo(std::int64_t count, std::vector<Share>& shares) {
  const auto dealtAfter = [&](std::int64_t rounds) {
    std::int64_t dealt = 0;
    for (const Share& share : shares) dealt += std::min(share.count, rounds);
    return dealt;
  };
  // The last round is the first after which no pod is left, or no room.
  std::int64_t lastRound = std::ranges::max(shares, {}, &Share::count).count;
  for (std::int64_t low = 1; low < lastRound;) {
    const std::int64_t middle = low + ((lastRound - low) / 2);
    if (dealtAfter(middle) >= count) {
      lastRound = middle;
    } else {
      low = middle + 1;
    }
  }
  std::int64_t left = count - dealtAfter(lastRound - 1);
  std::size_t lastNode = 0;
  for (Share& share : shares) {
    const bool getsOneMore = share.count >= lastRound && left > 0;
    share.count = std::min(share.count, lastRound - 1);
    if (!getsOneMore) continue;
    ++share.count;
    --left;
    lastNode = share.node;
  }
  return lastNode;
}

std::int64_t totalOf(const std::vector<Share>& shares) {
  std::int64_t total = 0;
  for (const Share& share : shares) total += share.count;
  return total;
}

}  // namespace gpuscale::estimator
