#include "estimator/stock/packer.h"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include "base/random.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using estimator::Demand;

/// cpu, GiB, GPUs and pods.
using Size = std::array<std::int64_t, 4>;
constexpr Size kNode = {96, 384, 8, 12};

/// For each node, how many pods of each demand.
using Layout = std::vector<std::map<std::size_t, std::int64_t>>;

class Packer : public testing::Test {
 protected:
  Demand demand(const Size& size, std::int64_t count) {
    const std::string limits =
        fmt::format("cpu: {}, memory: {}Gi, nvidia.com/gpu: {}", size[0], size[1], size[2]);
    return {snapshot_.shapes().shapeOf(parse<kube::Pod>(pod("p", limits))->spec), count};
  }

  Layout pack(const std::vector<Demand>& demands, std::int64_t maxNodes = 1'000'000) {
    const auto fresh = snapshot_.emptyState(
        parse<kube::Node>(node("n", "cpu: 96, memory: 384Gi, nvidia.com/gpu: 8, pods: 12")));
    const estimator::Packing packing = packLikeAutoscaler(snapshot_, fresh, demands, maxNodes);
    Layout layout(packing.nodes);
    for (std::size_t i = 0; i < demands.size(); ++i) {
      for (const estimator::Share& share : packing.shares[i]) {
        for (std::int64_t k = 0; k < share.nodes; ++k) layout.at(share.node + k)[i] += share.count;
      }
    }
    return layout;
  }

 private:
  estimator::Snapshot snapshot_;
};

/// cluster-autoscaler's algorithm as it is written there: a pod at a time. `sizes` are in its
/// order.
Layout packPodByPod(const std::vector<Size>& sizes, const std::vector<Demand>& demands,
                    std::size_t maxNodes) {
  std::vector<Size> free;
  Layout layout;
  const auto tryPlace = [&](std::size_t i, std::size_t on) {
    if (!std::ranges::equal(sizes[i], free[on], std::less_equal())) return false;
    std::ranges::transform(free[on], sizes[i], free[on].begin(), std::minus());
    ++layout[on][i];
    return true;
  };
  std::size_t next = 0;
  const auto tryAnywhere = [&](std::size_t i) {
    for (std::size_t step = 0; step < free.size(); ++step) {
      if (const std::size_t on = (next + step) % free.size(); tryPlace(i, on)) {
        next = on + 1;
        return true;
      }
    }
    return false;
  };
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    std::int64_t left = sizes[i][2] <= kNode[2] ? demands[i].count : 0;
    while (left > 0 && tryAnywhere(i)) --left;
    for (; left > 0; --left) {
      if (!free.empty() && tryPlace(i, free.size() - 1)) continue;
      if (free.size() == maxNodes) break;
      free.push_back(kNode);
      layout.emplace_back();
      tryPlace(i, free.size() - 1);
    }
  }
  return layout;
}

TEST_F(Packer, PlacesEveryPodWhereAPodByPodRunDoes) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const auto upTo = [&](std::size_t most) {
      return static_cast<std::int64_t>(random.below(most + 1));
    };
    std::map<std::int64_t, Size, std::greater<>> byScore;  // With no ties, the order is certain.
    for (int i = 0; i < 6; ++i) {
      const Size size = {upTo(60), upTo(200), upTo(9), 1};
      byScore[(4 * size[0]) + size[1]] = size;
    }
    std::vector<Size> sizes;
    std::vector<Demand> demands;
    for (const auto& [score, size] : byScore) {
      sizes.push_back(size);
      demands.push_back(demand(size, upTo(40)));
    }
    const std::int64_t maxNodes = 1 + upTo(100);
    EXPECT_EQ(pack(demands, maxNodes), packPodByPod(sizes, demands, maxNodes)) << "seed " << seed;
  }
}

TEST_F(Packer, GpusDoNotCountInTheOrderJustAsUpstream) {
  // Three nodes would do, each with one pod of either shape.
  EXPECT_THAT(pack({demand({1, 1, 7}, 3), demand({10, 1, 1}, 3)}), SizeIs(4));
}

TEST_F(Packer, TheOrderOfTheInputDoesNotMatter) {
  // These two tie in the order, and whichever goes first decides the count.
  const Demand a = demand({1, 1, 7}, 3);
  const Demand b = demand({1, 1, 1}, 3);
  EXPECT_EQ(pack({a, b}).size(), pack({b, a}).size());
}

TEST_F(Packer, AHugeCountCostsNoMoreThanTheNodesThatItMayUse) {
  EXPECT_THAT(pack({demand({1, 1, 1}, 1'000'000'000'000)}, 2),
              ElementsAre(ElementsAre(Pair(0, 8)), ElementsAre(Pair(0, 8))));
}

}  // namespace
}  // namespace gpuscale::test
