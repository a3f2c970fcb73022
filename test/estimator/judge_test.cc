#include "estimator/judge.h"

#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using estimator::Bid;
using estimator::Work;

Work work(const std::string& limits, std::int32_t priority = 0) {
  return {priority, parse<kube::Pod>(pod("p", limits))->spec->totalRequests()};
}

/// Nodes of 8 cores.
Bid bid(const std::string& name, std::int64_t cards, std::int64_t nodes,
        std::optional<double> price, std::vector<std::int64_t> pods) {
  const kube::NodePtr like =
      parse<kube::Node>(node(name, "cpu: 8, pods: 110, nvidia.com/gpu: " + std::to_string(cards)));
  return {name, like, nodes, price, cards, std::move(pods)};
}

/// "winner; loser: reason | ...".
std::string awardOf(const std::vector<Work>& pods, const std::vector<Bid>& bids) {
  const estimator::Award award = judge(pods, bids, {});
  return bids[award.winner].group + "; " + estimator::describe(award.outbid);
}

TEST(Judge, ComparesThePriceOfAUnitOfWorkAndNotTheTotal) {
  EXPECT_EQ(awardOf({work(kOneGpu)}, {bid("few", 1, 1, 2, {1}), bid("many", 4, 5, 4, {20})}),
            "many; few: the price of a unit of work would be 2, against 1 for many");
}

TEST(Judge, PutsPriorityBeforePrice) {
  EXPECT_THAT(awardOf({work(kOneGpu), work(kOneGpu, 9)},
                      {bid("cheap", 1, 1, 1, {1, 0}), bid("dear", 8, 1, 30, {0, 1})}),
              HasSubstr("dear; cheap: the highest priority among its pods would be 0, against 9"));
}

TEST(Judge, WithoutPricesTakesTheFewestIdleCardsAndThenTheFewestNodes) {
  EXPECT_EQ(awardOf({work(kOneGpu)},
                    {bid("a", 8, 1, {}, {4}), bid("b", 1, 4, {}, {4}), bid("c", 2, 2, {}, {4})}),
            "c; a: the number of idle GPUs would be 4, against 0 for b | "
            "b: the number of nodes would be 4, against 2 for c");
}

TEST(Judge, CountsAnInstanceAsItsShareOfACard) {
  EXPECT_THAT(awardOf({work("nvidia.com/mig-1g.5gb: 1")},
                      {bid("two", 2, 1, {}, {7}), bid("one", 1, 1, {}, {7})}),
              HasSubstr("idle GPUs would be 1, against 0 for one"));
}

TEST(Judge, BuysNoGpuNodeForCpuPodsThatCanGoElsewhereForLess) {
  const std::vector<Work> pods = {work(kOneGpu, 9), work("cpu: 4")};
  EXPECT_EQ(
      awardOf(pods, {bid("gpu", 4, 5, 9, {1, 10}), bid("cpu", 0, 5, 1, {0, 10})}),
      "cpu; gpu: it would add 4 GPU nodes for 10 CPU-only pods, which cpu takes without GPUs");
  // They ride along for nothing, or the GPU nodes are the cheaper ones.
  EXPECT_THAT(awardOf(pods, {bid("gpu", 4, 1, 9, {1, 2}), bid("cpu", 0, 1, 1, {0, 2})}),
              testing::StartsWith("gpu;"));
  EXPECT_THAT(awardOf(pods, {bid("gpu", 4, 5, 1, {0, 10}), bid("cpu", 0, 5, 2, {0, 10})}),
              testing::StartsWith("gpu;"));
}

}  // namespace
}  // namespace gpuscale::test
