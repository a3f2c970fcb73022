#include <fmt/format.h>

#include "base/document/writer.h"
#include "base/random.h"
#include "test/simulator/play.h"

namespace gpuscale::test {
namespace {

using Scaling = Play;

constexpr const char* kInstantCpu = "{name: cpu, maxSize: 50, resources: {cpu: 4, memory: 16Gi}}";

std::string scale(const std::string& name, int replicas, const std::string& time) {
  return fmt::format("- {{scale: deployment/{}, replicas: {}, at: {}}}\n", name, replicas, time);
}

TEST_F(Scaling, AGpuGroupGoesFromZeroToThreeAndBackOnTheAutoscalersTimers) {
  const Value result = play(kSlowT4, apply(workload("Job", "train", 12, kOneGpu), "runFor: 30m"));
  // 30 s for more GPU pods to come, 120 s to boot, 30 m to run, then the first tick after 10 m.
  EXPECT_THAT(story, ElementsAre("30s t4: adding 3 nodes for 12 pods",
                                 "42m40s t4-0: removing it, as it is empty",
                                 HasSubstr("42m40s t4-1"), HasSubstr("42m40s t4-2")));
  EXPECT_EQ(at(result, "waitSeconds"), R"({"p50":150,"p95":150,"p99":150,"max":150})");
  EXPECT_EQ(at(result, "simulatedSeconds"), "2565");  // 5 s after the taint.
  EXPECT_EQ(at(result, "groups/t4"), R"({"peak":3,"final":0,"nodeHours":2.0375,"cost":12.225})");
  EXPECT_EQ(at(result, "gpuHours"), R"({"provisioned":8.15,"allocated":6})");
}

TEST_F(Scaling, CpuPodsWaitOnlyForTheNextTickAndABypassEndsAllWaiting) {
  EXPECT_EQ(at(play(kInstantCpu, apply(pod("p", "cpu: 1"), "at: 3s")), "waitSeconds/max"), "10");
  EXPECT_EQ(
      at(play(kInstantCpu, apply(pod("p", "cpu: 1"), "at: 3s"), "autoscaler: {version: '1.34'}"),
         "waitSeconds/max"),
      "7");
  EXPECT_EQ(at(play(kInstantCpu, apply(pod("p", "cpu: 1")), flags("--new-pod-scale-up-delay=1m")),
               "waitSeconds/max"),
            "70");
  EXPECT_EQ(
      at(play(kSlowT4, apply(pod("p", kOneGpu), "at: 3s"), flags("--bypassed-scheduler-names=x")),
         "waitSeconds/max"),
      "120");
}

TEST_F(Scaling, NodesOnTheirWayAreNotBoughtAgain) {
  const Value result =
      play(kSlowT4, apply(pod("a", "nvidia.com/gpu: 2")) + apply(pod("b", kOneGpu), "at: 40s") +
                        apply(pod("c", kOneGpu), "at: 125s"));
  EXPECT_EQ(at(result, "groups/t4/peak"), "1");
}

TEST_F(Scaling, OnlyStockBuysAgainWhileDevicesThatItDoesNotKnowAreLate) {
  const std::string group =
      "{name: npu, maxSize: 9, resources: {cpu: 8, memory: 8Gi}, gpu: {model: Ascend910, count: "
      "8}, "
      "boot: {delay: 60s, gpuDelay: 30s}}";
  const std::string step = apply(pod("p", "huawei.com/Ascend910: 8"));
  EXPECT_EQ(at(play(group, step), "groups/npu/peak"), "2");
  EXPECT_EQ(at(play(group, step, "autoscaler: {policy: best}"), "groups/npu/peak"), "1");
}

TEST_F(Scaling, AScaleUpHoldsBackEveryScaleDown) {
  play(std::string(kInstantCpu) + ", " + kSlowT4,
       apply(pod("short", "cpu: 4"), "runFor: 1m") + apply(pod("late", kOneGpu), "at: 9m"));
  EXPECT_THAT(story, Contains("19m30s cpu-0: removing it, as it is empty"));
}

TEST_F(Scaling, AGroupsOwnTimerReplacesTheFlagAndItsMinimumHolds) {
  const Value result = play(
      "{name: g, minSize: 1, initialSize: 3, maxSize: 3, resources: {cpu: 4, memory: 1Gi}, "
      "autoscaling: {scaleDownUnneededTime: 1m}}",
      "");
  EXPECT_THAT(story, Contains("1m20s g-1: removing it, as it is empty"));
  EXPECT_EQ(at(result, "groups/g/final"), "1");
  EXPECT_EQ(at(result, "keptNodes/g-2/0/code"), "MinSize");
}

TEST_F(Scaling, AtMostTenNodesGoAtOnce) {
  play("{name: g, initialSize: 12, maxSize: 12, resources: {cpu: 4, memory: 1Gi}}", "");
  EXPECT_THAT(story, AllOf(Contains(HasSubstr("10m20s ")).Times(10),
                           Contains(HasSubstr("10m30s ")).Times(2)));
}

TEST_F(Scaling, HalfEmptyNodesAreMergedUnlessABudgetForbidsIt) {
  const std::string web = workload("Deployment", "web", 8, "cpu: 1");
  const Value merged =
      play(kInstantCpu, apply(web) + scale("web", 5, "1h") + scale("web", 3, "2h"));
  EXPECT_EQ(at(merged, "groups/cpu/final"), "1");

  const std::string spread =
      "{name: cpu, initialSize: 2, maxSize: 2, resources: {cpu: 4, memory: 16Gi}}";
  const std::string pair = workload("Deployment", "web", 2, "cpu: 1");
  const Value drained = play(spread, apply(pair + budget("web", "minAvailable: 1")));
  EXPECT_EQ(at(drained, "pods"), R"({"total":3,"scheduled":3,"unscheduled":0,"evicted":1})");
  EXPECT_EQ(at(drained, "groups/cpu/final"), "1");
  const Value kept = play(spread, apply(pair + budget("web", "minAvailable: 2")));
  EXPECT_EQ(at(kept, "pods/evicted"), "0");
  EXPECT_EQ(at(kept, "keptNodes/cpu-0/0/code"), "DisruptionBudget");
}

TEST_F(Scaling, ANodeWhoseEvictionIsRefusedGoesBackIntoService) {
  const std::string pair = workload(
      "Deployment", "web", 2, "cpu: 1",
      {.metadata = "annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: 'true'}"});
  const std::string group =
      "{name: g, initialSize: 2, maxSize: 2, resources: {cpu: 4, memory: 16Gi}}";
  const Value result = play(group, apply(pair + budget("web", "minAvailable: 2")));
  EXPECT_THAT(story, Contains(AllOf(HasSubstr("12m35s g-0 stays"),
                                    HasSubstr("could not be evicted in time"))));
  EXPECT_EQ(at(result, "groups/g/final"), "2");
  EXPECT_THAT(warnings.all(), ElementsAre(HasSubstr("the run was cut short")));
}

TEST_F(Scaling, EveryNoHasItsReason) {
  const std::string tainted =
      "{name: g, maxSize: 9, resources: {cpu: 4, memory: 1Gi}, taints: [{key: gpu, effect: "
      "NoSchedule}]}";
  const Value result =
      play(tainted + ", " + kSlowT4, apply(workload("Deployment", "web", 3, "cpu: 8")),
           flags("--max-nodes-total=1"));
  EXPECT_EQ(at(result, "pending"),
            R"([{"workload":"default/deployment/web","count":2,"reasons":{)"
            R"("g":"cpu: needs 8, a node has 4; taint gpu:NoSchedule is not tolerated",)"
            R"("t4":"the cluster is at --max-nodes-total"}}])");
}

TEST_F(Scaling, AForeignNodeWithAGpuLabelAndNoGpuStopsNothing) {
  const std::string foreign =
      node("odd", "cpu: 1, pods: 9", {.metadata = "labels: {gpuscale/accelerator: T4}"});
  EXPECT_EQ(at(play(kInstantCpu, apply(pod("p", "cpu: 2")), "cluster: " + file(foreign)),
               "groups/cpu/peak"),
            "1");
}

TEST_F(Scaling, LeavingOutIdleLoopsChangesNoResult) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const auto seconds = [&](std::size_t most) { return fmt::format("{}s", random.below(most)); };
    std::string steps =
        apply(workload("Deployment", "web", 9, "cpu: 1") + budget("web", "maxUnavailable: 1"));
    for (int i = 0; i < 6; ++i) {
      const std::string limits =
          fmt::format("cpu: {}, nvidia.com/gpu: {}", 1 + random.below(3), random.below(3));
      const std::string name = fmt::format("w{}", i);
      const std::string yaml =
          i % 2 == 0 ? pod(name, limits)
                     : workload("Job", name, 1 + static_cast<int>(random.below(9)), limits);
      const std::string start = seconds(9000);
      steps += apply(yaml, fmt::format("at: {}, runFor: {}", start, seconds(5000)));
      const int replicas = static_cast<int>(random.below(30));
      steps += scale("web", replicas, seconds(9000));
    }
    const simulator::Scenario scenario =
        read(std::string(kInstantCpu) + ", " + kSlowT4, steps,
             fmt::format("duration: 5h\nseed: {}\nautoscaler: {{version: '1.{}'}}", seed,
                         34 + (seed % 3)));
    EXPECT_EQ(toJson(toValue(simulate(scenario, warnings))),
              toJson(toValue(simulate(scenario, warnings, {.runsWhenIdle = true}))))
        << "seed " << seed;
  }
}

}  // namespace
}  // namespace gpuscale::test
