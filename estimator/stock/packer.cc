#include "estimator/stock/packer.h"

#include <algorithm>
#include <deque>

#include "base/integers.h"
#include "estimator/filters.h"
#include "estimator/topology/gate.h"
#include "estimator/topology/homes.h"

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

/// Packs pods that care for nothing but room. Neighbouring nodes that hold the same are kept as one
/// run, and a shape adds at most three runs, so the cost does not grow with the number of nodes.
class RunPacker {
 public:
  RunPacker(const NodeState& fresh, std::int64_t maxNodes) : fresh_(&fresh), maxNodes_(maxNodes) {}

  [[nodiscard]] std::int64_t nodes() const { return nodes_; }

  std::vector<Share> pack(const Demand& pods) {
    std::vector<Share> shares = deal(pods);
    const std::int64_t perNode = fresh_->room.capacityFor(*pods.shape, pods.count);
    std::int64_t left = pods.count - totalOf(shares);
    while (left > 0 && nodes_ < maxNodes_) {
      const std::int64_t count = std::min(left, perNode);
      const std::int64_t size = std::min(left / count, maxNodes_ - nodes_);
      Run& run = storage_.emplace_back(Run{fresh_->room, nodes_, size});
      runs_.push_back(&run);
      shares.push_back(fill(run, *pods.shape, count));
      nodes_ += size;
      left -= count * size;
    }
    return shares;
  }

 private:
  struct Run {
    Room room;
    std::int64_t first;
    std::int64_t size;
  };

  static Share fill(Run& run, const Shape& shape, std::int64_t count) {
    return {static_cast<std::size_t>(run.first), count, run.room.take(shape, count), run.size};
  }

  std::vector<Share> deal(const Demand& pods) {
    std::vector<Share> shares;  // Their `node` is the place of a run, until they are filled.
    std::int64_t nodes = 0;
    std::size_t at = next_ < runs_.size() ? next_ : 0;
    for (std::size_t seen = 0; seen < runs_.size() && nodes < pods.count; ++seen) {
      if (const std::int64_t capacity = runs_[at]->room.capacityFor(*pods.shape, pods.count);
          capacity > 0) {
        shares.push_back({at, capacity, {}, runs_[at]->size});
        nodes += runs_[at]->size;
      }
      if (++at == runs_.size()) at = 0;
    }
    if (shares.empty()) return shares;

    const std::size_t last = playRounds(pods.count, shares);
    const std::size_t cut = shares[last].node;
    next_ = cut + 1;
    if (Run& run = *runs_[cut]; shares[last].nodes < run.size) {
      storage_.push_back({run.room, run.first + shares[last].nodes, run.size - shares[last].nodes});
      run.size = shares[last].nodes;
      runs_.insert(runs_.begin() + static_cast<std::ptrdiff_t>(next_), &storage_.back());
      for (std::size_t i = 0; i < shares.size(); ++i) {
        if (shares[i].node >= cut && i != last) ++shares[i].node;
      }
    }
    for (Share& share : shares) share = fill(*runs_[share.node], *pods.shape, share.count);
    return shares;
  }

  const NodeState* fresh_;
  std::int64_t maxNodes_;
  std::int64_t nodes_ = 0;
  std::deque<Run> storage_;
  std::vector<Run*> runs_;
  std::size_t next_ = 0;
};

/// Packs node by node, for pods that are tied to each other or to those of the cluster.
class TiedPacker {
 public:
  TiedPacker(const Snapshot& cluster, const NodeState& fresh, std::int64_t maxNodes)
      : fresh_(&fresh), maxNodes_(maxNodes), site_(cluster), first_(site_.size()) {}

  [[nodiscard]] std::int64_t nodes() const { return std::ssize(rooms_); }

  std::vector<Share> pack(const Demand& pods) {
    const Shape& shape = *pods.shape;
    Gate gate(site_, shape);
    std::vector<Share> shares;
    std::int64_t left = pods.count;
    const auto put = [&](Share share) {
      share.grants = rooms_[share.node].take(shape, share.count);
      site_.addPods(shape, first_ + share.node, share.count);
      homes_.settle(shape, share.node);
      left -= share.count;
      shares.push_back(std::move(share));
    };
    const auto deal = [&] {
      const auto capacityOf = [&](std::size_t node) {
        return rooms_[node].capacityFor(shape, left);
      };
      for (Share& share : dealer_.deal({left, homes_.of(shape), shape.sharesClaims, &gate, first_},
                                       rooms_.size(), capacityOf))
        put(std::move(share));
    };

    deal();
    const std::int64_t perNode = fresh_->room.capacityFor(shape, pods.count);
    while (left > 0 && nodes() < maxNodes_ && !homes_.of(shape) &&
           gate.allowanceOnNew(*fresh_) > 0) {
      const NodeId id = site_.addNode(*fresh_);
      gate.addNode(id, *fresh_);
      rooms_.push_back(fresh_->room);
      const std::int64_t floor = gate.floor();
      const std::int64_t count = std::min({left, perNode, gate.allowance(id)});
      gate.addPods(id, count);
      put({rooms_.size() - 1, count});
      // The newest node has room, and only a spread holds it back. The others get their turn.
      if (left > 0 && count < perNode && gate.floor() != floor) deal();
    }
    return shares;
  }

 private:
  const NodeState* fresh_;
  std::int64_t maxNodes_;
  Site site_;
  NodeId first_;
  std::vector<Room> rooms_;
  RoundRobin dealer_;
  Homes homes_;
};

template <typename Packer>
Packing packWith(Packer packer, std::span<const Demand> demands,
                 const std::vector<std::size_t>& order) {
  Packing packing{.order = order};
  packing.shares.resize(demands.size());
  for (const std::size_t index : order) packing.shares[index] = packer.pack(demands[index]);
  packing.nodes = packer.nodes();
  return packing;
}

}  // namespace

Packing packLikeAutoscaler(const Snapshot& cluster, const NodeState& fresh,
                           std::span<const Demand> demands, std::int64_t maxNodes) {
  const std::vector<std::size_t> order = inPackingOrder(fresh, demands);
  const bool areTied =
      std::ranges::any_of(order, [&](std::size_t i) { return demands[i].shape->isTied(); });
  return areTied ? packWith(TiedPacker(cluster, fresh, maxNodes), demands, order)
                 : packWith(RunPacker(fresh, maxNodes), demands, order);
}

}  // namespace gpuscale::estimator
