#include "estimator/packer.h"

#include <algorithm>
#include <map>

#include "base/integers.h"
#include "estimator/filters.h"

namespace gpuscale::estimator {
namespace {

/// The indices of the demands that fit on `fresh`, the largest first.
std::vector<std::size_t> inPackingOrder(const NodeState& fresh, std::span<const Demand> demands) {
  // cpu / nodeCpu + memory / nodeMemory, times both denominators so that it stays exact.
  const Int128 nodeCpu = std::max<std::int64_t>(fresh.allocatable[kCpuId], 1);
  const Int128 nodeMemory = std::max<std::int64_t>(fresh.allocatable[kMemoryId], 1);
  const auto sizeOf = [&](const Shape& shape) {
    return (shape.cpu * nodeMemory) + (shape.memory * nodeCpu);
  };
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < demands.size(); ++i) {
    const Demand& pods = demands[i];
    if (pods.count > 0 && pods.obstacle.empty() && capacityOf(fresh, *pods.shape, 1) > 0)
      order.push_back(i);
  }
  std::ranges::stable_sort(order, [&](std::size_t i, std::size_t j) {
    const Shape& a = *demands[i].shape;
    const Shape& b = *demands[j].shape;
    return sizeOf(a) != sizeOf(b) ? sizeOf(a) > sizeOf(b) : a.key < b.key;
  });
  return order;
}

/// The new node that each shared claim is in use on.
class Homes {
 public:
  [[nodiscard]] std::optional<std::size_t> of(const Shape& shape) const {
    std::optional<std::size_t> home;
    for (const ClaimNeed& need : shape.claims) {
      const auto found = need.shared ? nodes_.find(*need.shared) : nodes_.end();
      if (found != nodes_.end())
        home = home.value_or(found->second) == found->second ? found->second : Snapshot::kNowhere;
    }
    return home;
  }

  void settle(const Shape& shape, std::size_t node) {
    for (const ClaimNeed& need : shape.claims) {
      if (need.shared) nodes_[*need.shared] = node;
    }
  }

 private:
  std::map<kube::Key, std::size_t> nodes_;
};

}  // namespace

Packing packLikeAutoscaler(const NodeState& fresh, std::span<const Demand> demands,
                           std::int64_t maxNodes) {
  Packing packing;
  packing.shares.resize(demands.size());
  std::vector<Room> rooms;
  RoundRobin dealer;
  Homes homes;
  for (const std::size_t index : inPackingOrder(fresh, demands)) {
    const Demand& pods = demands[index];
    const Shape& shape = *pods.shape;
    std::vector<Share>& shares = packing.shares[index];
    shares = dealer.deal(pods, homes.of(shape), rooms.size(), [&](std::size_t node) {
      return rooms[node].capacityFor(shape, pods.count);
    });
    std::int64_t mostNodes = maxNodes;
    if (shape.sharesClaims) {
      mostNodes =
          shares.empty() && !homes.of(shape) ? std::min(maxNodes, std::ssize(rooms) + 1) : 0;
    }
    const std::int64_t perNode = fresh.room.capacityFor(shape, pods.count);
    std::int64_t left = pods.count - totalOf(shares);
    for (; left > 0 && std::ssize(rooms) < mostNodes; left -= shares.back().count) {
      shares.push_back({rooms.size(), std::min(left, perNode)});
      rooms.push_back(fresh.room);
    }
    for (Share& share : shares) {
      share.grants = rooms[share.node].take(shape, share.count);
      homes.settle(shape, share.node);
    }
  }
  packing.nodes = std::ssize(rooms);
  return packing;
}

}  // namespace gpuscale::estimator
