#include "estimator/packer.h"

#include <algorithm>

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
    if (demands[i].count > 0 && capacityOf(fresh, *demands[i].shape) > 0) order.push_back(i);
  }
  std::ranges::stable_sort(order, [&](std::size_t i, std::size_t j) {
    const Shape& a = *demands[i].shape;
    const Shape& b = *demands[j].shape;
    return sizeOf(a) != sizeOf(b) ? sizeOf(a) > sizeOf(b) : a.key < b.key;
  });
  return order;
}

}  // namespace

Packing packLikeAutoscaler(const NodeState& fresh, std::span<const Demand> demands,
                           std::int64_t maxNodes) {
  Packing packing;
  packing.shares.resize(demands.size());
  std::vector<Room> rooms;
  RoundRobin dealer;
  for (const std::size_t index : inPackingOrder(fresh, demands)) {
    const Shape& shape = *demands[index].shape;
    std::vector<Share>& shares = packing.shares[index];
    shares = dealer.deal(demands[index].count, rooms.size(),
                         [&](std::size_t node) { return rooms[node].capacityFor(shape); });

    const std::int64_t perNode = fresh.room.capacityFor(shape);
    std::int64_t left = demands[index].count - totalOf(shares);
    for (; left > 0 && std::ssize(rooms) < maxNodes; left -= shares.back().count) {
      shares.push_back({rooms.size(), std::min(left, perNode)});
      rooms.push_back(fresh.room);
    }
    for (const Share& share : shares) rooms[share.node].take(shape, share.count);
  }
  packing.nodes = std::ssize(rooms);
  return packing;
}

}  // namespace gpuscale::estimator
