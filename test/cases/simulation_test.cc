// Faults that people have reported with autoscalers, each cut down to a small input. Where
// cluster-autoscaler goes wrong, `stock` does too and names the cause, and `best` does not.

#include <fmt/format.h>

#include "test/simulator/play.h"
#include "test/support/devices.h"
#include "test/support/estimates.h"
#include "test/support/volcano.h"

namespace gpuscale::test {
namespace {

std::string group(const std::string& name, const std::string& more, int maxSize = 9) {
  return fmt::format("{{name: {}, maxSize: {}, resources: {{cpu: 64, memory: 256Gi}}, {}}}", name,
                     maxSize, more);
}

/// Under each policy.
class Cases : public Play, public testing::WithParamInterface<const char*> {
 protected:
  Value run(const std::string& groups, const std::string& steps, const std::string& more = "",
            const std::string& flagList = "") {
    return play(
        groups, steps,
        fmt::format("autoscaler: {{policy: {}, flags: [{}]}}\n{}", GetParam(), flagList, more));
  }

  static bool isStock() { return GetParam() == std::string_view("stock"); }

  std::string claimers(int pods) {
    return apply(claimTemplate("card", exactly(kWholeCard)) +
                 workload("Deployment", "w", pods, "", {fromTemplate("card")}));
  }
};

INSTANTIATE_TEST_SUITE_P(Both, Cases, testing::Values("stock", "best"),
                         [](const auto& each) { return std::string(each.param); });

TEST_P(Cases, AnEmptyDraGroupGrowsToOneForOneClaim) {
  const Value result = run(group("g", "gpu: {model: L4, count: 4, expose: dra}"), claimers(1));
  EXPECT_EQ(at(result, "groups/g/peak"), "1");
  EXPECT_EQ(at(result, "pods/unscheduled"), "0");
}

TEST_P(Cases, AGroupThatOverridesAThresholdKeepsItsBootingNodes) {
  const Value result =
      run(group("g", "boot: {delay: 120s}, autoscaling: {scaleDownUtilizationThreshold: 0.3}"),
          apply(pod("p", "cpu: 60"), "runFor: 1m"));
  EXPECT_EQ(at(result, "pods/scheduled"), "1");
  EXPECT_THAT(story,
              ElementsAre(HasSubstr("g: adding 1 node"),
                          testing::MatchesRegex("13m[0-9ms]+ g-0: removing it, as it is empty")));
}

TEST_P(Cases, TheReasonNamesTheTaintThatIsNotTolerated) {
  const Value result = run(group("g", "taints: [{key: team, value: vision, effect: NoSchedule}]"),
                           apply(pod("p", "cpu: 1")));
  EXPECT_EQ(at(result, "pending/0/reasons/g"), "taint team=vision:NoSchedule is not tolerated");
}

TEST_P(Cases, SevenMigPodsRunOnOneCardAndTheEighthWaits) {
  const Value result = run(
      group("g", "gpu: {model: A100-40GB, count: 1, mig: {strategy: mixed, profiles: {1g.5gb: 7}}}",
            1),
      apply(workload("Deployment", "w", 8, "nvidia.com/mig-1g.5gb: 1")));
  EXPECT_EQ(at(result, "pods"), R"({"total":8,"scheduled":7,"unscheduled":1,"evicted":0})");
}

TEST_P(Cases, AGroupWhoseGpusOnceFailedToAppearGrowsAgainFromZero) {
  const std::string first = workload("Deployment", "first", 1, kOneGpu);
  const Value result =
      run(group("g", "gpu: {model: T4, count: 4}, faults: [{kind: noGpus, for: 5m}]"),
          apply(first) + "- {at: 10m, delete: " + file(first) + "}\n" +
              apply(pod("second", kOneGpu), "at: 3h"));
  EXPECT_EQ(at(result, "groups/g/peak"), "1");
  EXPECT_EQ(at(result, "pods/scheduled"), "1");
  EXPECT_THAT(story, Contains(AllOf(testing::StartsWith("3h"), HasSubstr("g: adding 1 node"))));
}

TEST_P(Cases, TheLargerGroupGrowsWhenADaemonSetLeavesTheSmallOneShort) {
  const Value result =
      run("{name: small, maxSize: 9, resources: {cpu: 2, memory: 4096Mi}}, "
          "{name: large, maxSize: 9, resources: {cpu: 8, memory: 16Gi}}",
          apply(workload("DaemonSet", "agent", 0, "memory: 300Mi") + pod("p", "memory: 3846Mi")));
  EXPECT_EQ(at(result, "groups/small/peak"), "0");
  EXPECT_EQ(at(result, "groups/large/peak"), "1");
  EXPECT_THAT(warnings.all(),
              Contains(HasSubstr("a limit of memory and no request")).Times(isStock() ? 1 : 0));
  EXPECT_EQ(at(result, "pods/unscheduled"), "0");
}

TEST_P(Cases, NodesThatOfferOnlyMigResourcesCountAsReady) {
  const Value result =
      run(group("g",
                "minSize: 4, gpu: {model: A100-40GB, count: 1, mig: {strategy: mixed, profiles: "
                "{1g.5gb: 7}}}"),
          apply(workload("Deployment", "w", 35, "nvidia.com/mig-1g.5gb: 1"), "at: 1h"));
  EXPECT_EQ(at(result, "groups/g/final"), "5");
  EXPECT_EQ(at(result, "pods/unscheduled"), "0");
}

TEST_P(Cases, AForeignNodeWithAGpuLabelAndNoGpuHoldsNoCpuPodUp) {
  const std::string foreign = file(node("foreign", "cpu: 1, memory: 1Gi, pods: 9",
                                        {.metadata = "labels: {gpuscale/accelerator: T4}"}));
  const Value result =
      run(group("cpu", "minSize: 0"), apply(pod("p", "cpu: 2"), "at: 1h"), "cluster: " + foreign);
  EXPECT_EQ(at(result, "groups/cpu/peak"), "1");
}

TEST_P(Cases, ALimitOfSixteenGpusHoldsDraNodesOfEightToTwo) {
  const Value result = run(group("g", "gpu: {model: H200, count: 8, expose: dra}"), claimers(24),
                           "", "'--gpu-total=H200:0:16'");
  EXPECT_EQ(at(result, "groups/g/peak"), isStock() ? "3" : "2");
  EXPECT_THAT(warnings.all(),
              Contains(HasSubstr("counts 0 for a node with 8 cards")).Times(isStock() ? 1 : 0));
}

TEST_P(Cases, ATemplateFromANodeWhoseDevicesAreInUseHasThemAllFree) {
  const std::string busy = file(nodeWithCards("old", "model: L4, count: 2, expose: dra") +
                                heldClaim("a", "old", "gpu-0") + heldClaim("b", "old", "gpu-1"));
  const Value result = run("{name: g, maxSize: 9, template: " + busy + "}", claimers(2));
  EXPECT_EQ(at(result, "groups/g/peak"), "1");
  EXPECT_EQ(at(result, "pods/unscheduled"), "0");
}

TEST_P(Cases, TheThirdGroupIsReachedWhenTwoAcceptAndNeverDeliver) {
  const std::string dead = "pricePerHour: 1, faults: [{kind: neverRegister}]";
  const std::string priorities = file(R"({apiVersion: v1, kind: ConfigMap,
      metadata: {name: cluster-autoscaler-priority-expander, namespace: kube-system},
      data: {priorities: "{30: [a], 20: [b], 10: [c]}"}})");
  const Value result =
      run(group("a", dead) + ", " + group("b", dead) + ", " + group("c", "pricePerHour: 2"),
          apply(pod("p", "cpu: 1")), "duration: 3h\ncluster: " + priorities, "--expander=priority");
  EXPECT_EQ(at(result, "groups/c/final"), isStock() ? "0" : "1");
  EXPECT_THAT(warnings.all(),
              Contains(HasSubstr("asks it again at once")).Times(isStock() ? 1 : 0));
}

TEST_P(Cases, AVolcanoJobThatIsHeldBackGetsFourNodesOrHasItsDeadlockNamed) {
  const Value result = run(
      group("g", "gpu: {model: H200, count: 8}"),
      apply(volcanoJob("train", {volcanoTask("worker", 4, "nvidia.com/gpu: 8")})), "duration: 1h");
  EXPECT_EQ(at(result, "groups/g/final"), isStock() ? "0" : "4");
  EXPECT_THAT(
      at(result, "pending"),
      HasSubstr(isStock() ? "the Job has no pods that cluster-autoscaler could see" : "[]"));
}

TEST_P(Cases, ASlowGroupGoesBackToZeroAfterOneShortJobOrNamesItsBlocker) {
  const std::string slow =
      group("g", "gpu: {model: T4, count: 4}, boot: {delay: 8m, gpuDelay: 4m}");
  const std::string job = apply(workload("Job", "short", 1, kOneGpu), "runFor: 20s");
  const Value result = run(slow, job);
  EXPECT_EQ(at(result, "groups/g/peak"), "1");
  EXPECT_EQ(at(result, "groups/g/final"), "0");
  EXPECT_THAT(at(run(slow, job + apply(pod("stray", "cpu: 1"), "at: 13m")), "keptNodes"),
              AllOf(HasSubstr("NoController"), HasSubstr("default/stray")));
}

TEST_P(Cases, TwoVgpuPodsShareAFreeCardAndTheThirdAddsANode) {
  const Value result = run(
      group("g",
            "initialSize: 1, gpu: {product: Card, memory: 24Gi, count: 1, expose: volcano-vgpu}"),
      apply(workload("Deployment", "w", 3,
                     "volcano.sh/vgpu-number: 1, volcano.sh/vgpu-memory: 12288", {kByVolcano})));
  EXPECT_EQ(at(result, "groups/g/peak"), "2");
  EXPECT_EQ(at(result, "pods/scheduled"), "3");
  EXPECT_EQ(at(result, "waitSeconds/p50"), "0");
}

TEST_P(Cases, TenThousandPodsOverSixtyGroupsGetAWholeAnswer) {
  Random random(1);
  std::string groups;
  std::string pods;
  for (int i = 0; i < 60; ++i) {
    const std::size_t cpu = 16 + random.below(80);
    const std::size_t memory = 64 + random.below(400);
    groups += fmt::format(
        "- {{name: g{}, maxSize: 9999, pricePerHour: {}, resources: {{cpu: {}, memory: {}Gi}}}}\n",
        i, cpu + (memory / 8) + random.below(9), cpu, memory);
  }
  for (int i = 0; i < 20; ++i) {
    const std::size_t cpu = 500 + random.below(15000);
    pods += workload("Deployment", fmt::format("w{}", i), 500,
                     fmt::format("cpu: {}m, memory: {}Gi", cpu, 1 + random.below(60)));
  }
  const autoscaler::Estimate plan = estimateFor(groups, pods, {estimator::policyNamed(GetParam())});
  EXPECT_EQ(plan.bill.placedPods, 10'000);
  EXPECT_GT(plan.bill.pricePerHour, plan.lowerBound.pricePerHour);
  EXPECT_EQ(at(toValue(plan), "searchCutShort"), isStock() ? "false" : "true");
  EXPECT_EQ(toText(plan).find("The search stopped above") != std::string::npos, !isStock());
  EXPECT_EQ(at(toValue(estimateFor("- " + group("g", "pricePerHour: 1"), pod("p", "cpu: 64"))),
               "searchCutShort"),
            "false");
}

}  // namespace
}  // namespace gpuscale::test
