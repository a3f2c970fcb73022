#include "test/simulator/play.h"

namespace gpuscale::test {
namespace {

constexpr const char* kBest = "autoscaler: {policy: best}\n";

class BestLoop : public Play {};

TEST_F(BestLoop, GrowsSeveralGroupsAtOnceAndBuysNoMoreWhileTheyBoot) {
  const std::string groups =
      "{name: one, maxSize: 99, pricePerHour: 1.5, resources: {cpu: 8, memory: 32Gi}, gpu: {model: "
      "T4, count: 1}, boot: {delay: 3m}},"
      "{name: eight, maxSize: 99, pricePerHour: 8, resources: {cpu: 64, memory: 256Gi}, gpu: "
      "{model: T4, count: 8}, boot: {delay: 3m}}";
  const std::string steps =
      apply(workload("Job", "w", 18, "cpu: 8, nvidia.com/gpu: 1"), "at: 0s, runFor: 1h");
  const Value result = play(groups, steps, kBest);
  EXPECT_EQ(at(result, "groups/one/peak"), "2");
  EXPECT_EQ(at(result, "groups/eight/peak"), "2");
  EXPECT_EQ(at(result, "groups/eight/final"), "0");
  EXPECT_EQ(at(result, "pods/unscheduled"), "0");
}

TEST_F(BestLoop, SeesThatNodesOnTheirWayHoldWhatDealingOutWouldNot) {
  const std::string steps = apply(workload("Job", "small", 4, kOneGpu, {"priority: 1"}) +
                                  workload("Job", "large", 1, "nvidia.com/gpu: 4"));
  EXPECT_EQ(at(play(kSlowT4, steps, std::string(kBest) + "duration: 2m\n"), "groups/t4/peak"), "2");
  EXPECT_THAT(story, Contains(HasSubstr("adding")).Times(1));
}

TEST_F(BestLoop, BuysForAJobThatVolcanoHoldsBackButNotForOneThatCanNeverStart) {
  const auto job = [](int workers) {
    return "apiVersion: batch.volcano.sh/v1alpha1\nkind: Job\nmetadata: {name: train}\n"
           "spec: {tasks: [{name: w, replicas: " +
           std::to_string(workers) +
           ", template: {spec: {containers: [{name: c, resources: {limits: {nvidia.com/gpu: "
           "4}}}]}}}]}\n";
  };
  const Value fits = play(kSlowT4, apply(job(3), "at: 0s, runFor: 1h"), kBest);
  EXPECT_EQ(at(fits, "groups/t4/peak"), "3");
  EXPECT_EQ(at(fits, "groups/t4/final"), "0");
  EXPECT_EQ(at(fits, "pods/scheduled"), "3");
  EXPECT_EQ(at(play(kSlowT4, apply(job(3), "at: 0s, runFor: 1h")), "pods/scheduled"), "0");
  EXPECT_EQ(at(play(kSlowT4, apply(job(10)), kBest), "groups/t4/peak"), "0");
}

TEST_F(BestLoop, BuysForSingleCardsWhereStockLeavesPodsPending) {
  const std::string group =
      "{name: g, maxSize: 9, resources: {cpu: 20, memory: 64Gi, volcano.sh/gpu-number: 4, "
      "volcano.sh/gpu-memory: 20}}";
  const std::string steps = apply(
      workload("Deployment", "w", 10, "volcano.sh/gpu-memory: 3", {"schedulerName: volcano"}));
  const std::string schedulers =
      "duration: 9m\nschedulers: {volcano: " +
      file(
          "actions: allocate\ntiers: [{plugins: [{name: gang}, {name: predicates}, {name: "
          "deviceshare, arguments: {deviceshare.GPUSharingEnable: true}}]}]\n") +
      "}\n";
  EXPECT_EQ(at(play(group, steps, schedulers + kBest), "pods/scheduled"), "10");
  EXPECT_EQ(at(play(group, steps, schedulers), "pods/scheduled"), "8");
}

TEST_F(BestLoop, WaitsForMorePodsOnlyWhileTheyKeepComing) {
  play(kSlowT4, apply(pod("p", kOneGpu), "every: 200ms, times: 5"),
       std::string("duration: 1m\n") + kBest);
  EXPECT_THAT(story, ElementsAre("1s50ms t4: adding 2 nodes for 5 pods"));
  play(kSlowT4, apply(pod("p", kOneGpu), "every: 240ms, times: 60"),
       std::string("duration: 1m\n") + kBest);
  EXPECT_THAT(story.at(0), testing::StartsWith("10s t4: adding 9 nodes"));
}

}  // namespace
}  // namespace gpuscale::test
