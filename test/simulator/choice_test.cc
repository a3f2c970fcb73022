#include "test/simulator/play.h"
#include "test/support/choices.h"

namespace gpuscale::test {
namespace {

using Choosing = Play;

constexpr const char* kZones =
    "{name: z, zones: [a, b], maxSize: 9, resources: {cpu: 2, memory: 8Gi}, boot: {delay: 1m}}";
constexpr const char* kAtomic =
    "{name: g, maxSize: 25, resources: {cpu: 2, memory: 8Gi}, autoscaling: {zeroOrMaxNodeScaling: "
    "true}}";

TEST_F(Choosing, BalancedGroupsGrowInOneLoop) {
  play(kZones, apply(workload("Deployment", "web", 4, "cpu: 2")),
       flags("--balance-similar-node-groups"));
  EXPECT_THAT(story, testing::UnorderedElementsAre("10s z-a: adding 2 nodes for 2 pods",
                                                   "10s z-b: adding 2 nodes for 2 pods"));
}

TEST_F(Choosing, ThePrioritiesFollowTheirConfigMap) {
  const Value result =
      play(kZones,
           apply(priorityMap("{1: [z-a]}") + pod("p", "cpu: 2")) +
               apply(priorityMap("{1: [z-b]}") + workload("Job", "j", 2, "cpu: 2"), "at: 5m") +
               apply(priorityMap("{1: ['(']}") + pod("q", "cpu: 9"), "at: 10m"),
           flags("--expander=priority"));
  EXPECT_EQ(at(result, "groups/z-a/peak"), "1");
  EXPECT_EQ(at(result, "groups/z-b/peak"), "2");
  EXPECT_THAT(warnings.all(), ElementsAre(HasSubstr("expected a regular expression")));
}

TEST_F(Choosing, ALimitCountsNodesOnTheirWayAndItsMinimumKeepsSome) {
  const Value result = play(kSlowT4, apply(workload("Job", "train", 20, kOneGpu), "runFor: 5m"),
                            flags("'--gpu-total=T4:5:12'"));
  EXPECT_EQ(at(result, "groups/t4/peak"), "3");
  EXPECT_EQ(at(result, "groups/t4/final"), "2");
  EXPECT_THAT(story, Contains(HasSubstr("left with 4, under the minimum of --gpu-total=T4:5:12")));
}

TEST_F(Choosing, StockNeverShrinksAZeroOrMaxGroupAndSaysWhy) {
  const Value result = play(kAtomic, apply(pod("p", "cpu: 2"), "runFor: 5m"));
  EXPECT_EQ(at(result, "groups/g/final"), "25");
  EXPECT_THAT(story, Contains(HasSubstr("over externalgrpc")));
}

TEST_F(Choosing, BestRemovesAZeroOrMaxGroupWholeOnceItsLastNodeCanGo) {
  const Value result =
      play(kAtomic, apply(pod("p", "cpu: 2"), "runFor: 30m"), "autoscaler: {policy: best}");
  EXPECT_EQ(at(result, "groups/g/final"), "0");
  std::erase_if(story, [](const std::string& line) { return !line.ends_with("it is empty"); });
  EXPECT_THAT(story, AllOf(SizeIs(25), testing::Each(testing::StartsWith("40m10s250ms"))));
}

}  // namespace
}  // namespace gpuscale::test
