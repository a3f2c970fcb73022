#include <fmt/format.h>

#include "base/random.h"
#include "test/support/devices.h"
#include "test/support/estimates.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using estimator::Policy;

/// `more` may override nothing of this.
std::string gpuGroup(const std::string& name, int gpus, const std::string& more) {
  return fmt::format(
      "- {{name: {}, resources: {{cpu: {}, memory: 1Ti}}, gpu: {{model: T4, count: {}}}, {}}}\n",
      name, 8 * gpus, gpus, more);
}

std::string gpuPods(const std::string& name, int count, int gpus, const With& with = {}) {
  return workload("Deployment", name, count, fmt::format("nvidia.com/gpu: {}", gpus), with);
}

With gangOf(int members, int priority = 0) {
  return {fmt::format("schedulerName: volcano, priority: {}", priority),
          fmt::format("annotations: {{scheduling.volcano.sh/group-min-member: '{}'}}", members)};
}

std::string bestFor(const std::string& groups, const std::string& yaml,
                    const std::vector<std::string>& flags = {}) {
  return summaryOf(estimateFor(groups, yaml, {.flags = flags}));
}

TEST(Best, MixesGroupsForTheLowestPriceAndTellsWhatStockWouldBuy) {
  const std::string groups = gpuGroup("one", 1, "maxSize: 99, pricePerHour: 1.5") +
                             gpuGroup("eight", 8, "maxSize: 99, pricePerHour: 8");
  const Value result =
      toValue(estimateFor(groups, workload("Job", "w", 18, "cpu: 8, nvidia.com/gpu: 1")));
  EXPECT_EQ(at(result, "nodes"), R"({"one":2,"eight":2})");
  EXPECT_EQ(at(result, "pricePerHour"), "19");
  EXPECT_EQ(at(result, "lowerBound"), R"({"nodes":3,"pricePerHour":18})");
  EXPECT_EQ(at(result, "stock/nodes"), R"({"one":18})");
  EXPECT_EQ(at(result, "stock/pricePerHour"), "27");
}

TEST(Best, WithNoPricesLeavesFewestGpusIdleAndThenBuysFewestNodes) {
  const std::string groups = gpuGroup("two", 2, "maxSize: 99") +
                             gpuGroup("eight", 8, "maxSize: 99") +
                             "- {name: cpu, maxSize: 99, resources: {cpu: 4, memory: 8Gi}}\n";
  EXPECT_EQ(bestFor(groups, gpuPods("w", 12, 1)), R"(12 on {"two":2,"eight":1})");
  EXPECT_EQ(bestFor(groups, workload("Job", "w", 3, "cpu: 4")), R"(3 on {"cpu":3})");
}

TEST(Best, GoesByPriceOnlyIfEveryUsefulGroupHasOne) {
  const std::string groups = gpuGroup("two", 2, "maxSize: 9, pricePerHour: 9") +
                             gpuGroup("eight", 8, "maxSize: 9, pricePerHour: 1") +
                             "- {name: cpu, maxSize: 9, resources: {cpu: 4, memory: 8Gi}}\n";
  Warnings warnings;
  EXPECT_EQ(summaryOf(estimateFor(groups, gpuPods("w", 1, 1), {.warnings = &warnings})),
            R"(1 on {"eight":1})");
  EXPECT_THAT(warnings.all(), IsEmpty());
  EXPECT_EQ(summaryOf(estimateFor(groups, gpuPods("w", 1, 1) + pod("c", "cpu: 1"),
                                  {.warnings = &warnings})),
            R"(2 on {"two":1})");
  EXPECT_THAT(
      warnings.all(),
      ElementsAre(HasSubstr("cpu: it could take some of the pods and has no pricePerHour")));
}

TEST(Best, ReportsWhatIsStranded) {
  const Value result = toValue(estimateFor(gpuGroup("g", 4, "maxSize: 9"),
                                           workload("Job", "w", 3, "cpu: 20, nvidia.com/gpu: 1")));
  EXPECT_EQ(at(result, "stranded/gpus"), "9");
  EXPECT_EQ(at(result, "stranded/resources/cpu"), "36");
  EXPECT_EQ(at(result, "lowerBound/nodes"), "3");
}

TEST(Best, FillsTheNodesThatExistWithWhatSavesMost) {
  const std::string old = node("a", "cpu: 9, pods: 9, nvidia.com/gpu: 4") +
                          node("b", "cpu: 9, pods: 9, nvidia.com/gpu: 4");
  const std::string pods = gpuPods("small", 4, 1, {"priority: 1"}) + gpuPods("large", 1, 4);
  EXPECT_EQ(bestFor(gpuGroup("g", 4, "maxSize: 9"), old + pods), "5 on {}");
  EXPECT_EQ(summaryOf(estimateFor(gpuGroup("g", 4, "maxSize: 9"), old + pods, {Policy::kStock})),
            R"(5 on {"g":1})");
}

TEST(Best, PlacesTheHigherPriorityAndThenTheMostPods) {
  const std::string group = gpuGroup("g", 8, "maxSize: 2");
  const Value result = toValue(estimateFor(group, gpuPods("low", 99, 1) + gpuPods("wide", 9, 4) +
                                                      gpuPods("high", 1, 7, {"priority: 5"})));
  EXPECT_EQ(at(result, "pods/placed"), "10");
  EXPECT_THAT(at(result, "unplaced"), Not(HasSubstr("high")));
}

TEST(Best, StaysWithinTheClustersLimits) {
  const std::string groups = gpuGroup("one", 1, "maxSize: 99, pricePerHour: 1") +
                             gpuGroup("eight", 8, "maxSize: 99, pricePerHour: 20");
  EXPECT_EQ(bestFor(groups, gpuPods("w", 18, 1), {"--max-nodes-total=4"}),
            R"(18 on {"one":2,"eight":2})");
  EXPECT_EQ(bestFor(groups, gpuPods("w", 18, 1), {"--cores-total=0:80"}), R"(10 on {"one":10})");
}

TEST(Best, BuysAZeroOrMaxGroupWholeOrNotAtAll) {
  const std::string groups =
      gpuGroup("block", 4,
               "maxSize: 4, pricePerHour: 1, autoscaling: {zeroOrMaxNodeScaling: true}") +
      gpuGroup("loose", 4, "maxSize: 9, pricePerHour: 3");
  EXPECT_EQ(bestFor(groups, gpuPods("w", 1, 4)), R"(1 on {"loose":1})");
  EXPECT_EQ(bestFor(groups, gpuPods("w", 2, 4)), R"(2 on {"block":4})");
  EXPECT_EQ(bestFor(groups, gpuPods("w", 5, 4)), R"(5 on {"block":4,"loose":1})");
}

TEST(Best, BuysForAWholeGangOrNoneOfIt) {
  const std::string group = gpuGroup("g", 8, "maxSize: 10");
  const autoscaler::Estimate tooLarge = estimateFor(group, gpuPods("w", 11, 8, gangOf(11)));
  EXPECT_EQ(summaryOf(tooLarge), "0 on {}");
  EXPECT_EQ(at(toValue(tooLarge), "unplaced/0/reasons/g"),
            "its gang needs 11 pods at once, and they can't all be placed; the group has room for "
            "10 more nodes");
  EXPECT_EQ(at(toValue(tooLarge), "stock/nodes"), R"({"g":10})");
  EXPECT_EQ(at(toValue(tooLarge), "stock/pods/placed"), "0");

  EXPECT_EQ(bestFor(group, gpuPods("w", 12, 8, gangOf(9))), R"(10 on {"g":10})");
  const std::string fives = gpuPods("b", 5, 8, gangOf(5)) + gpuPods("c", 5, 8, gangOf(5));
  EXPECT_EQ(bestFor(group, gpuPods("a", 6, 8, gangOf(6)) + fives), R"(10 on {"g":10})");
  EXPECT_EQ(bestFor(group, gpuPods("a", 6, 8, gangOf(6, 1)) + fives), R"(6 on {"g":6})");
}

TEST(Best, AVolcanoJobNeedsAllItsTasks) {
  const auto job = [](int workers, int gpus) {
    return fmt::format(R"(---
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {{name: train}}
spec:
  tasks:
  - {{name: master, replicas: 1, template: {{spec: {{containers: [{{name: c, resources: {{limits: {{cpu: 2}}}}}}]}}}}}}
  - {{name: worker, replicas: {}, template: {{spec: {{containers: [{{name: c, resources: {{limits: {{nvidia.com/gpu: {}}}}}}}]}}}}}}
)",
                       workers, gpus);
  };
  const std::string group = gpuGroup("g", 8, "maxSize: 2");
  EXPECT_EQ(bestFor(group, job(4, 4)), R"(5 on {"g":2})");
  EXPECT_EQ(at(toValue(estimateFor(group, job(4, 4))), "placements/4/pod"),
            "default/train-worker-3");
  EXPECT_EQ(bestFor(group, job(5, 4)), "0 on {}");
  EXPECT_THAT(at(toValue(estimateFor(group, job(1, 9))), "unplaced"),
              AllOf(HasSubstr("its gang needs 2 pods"), HasSubstr("needs 9, a node has 8")));
}

TEST(Best, BuysNothingForAGangThatLacksMembers) {
  const std::string member = pod(
      "p", kOneGpu, {"schedulerName: volcano", "annotations: {scheduling.k8s.io/group-name: pg}"});
  const std::string group =
      "---\napiVersion: scheduling.volcano.sh/v1beta1\nkind: PodGroup\nmetadata: {name: pg}\nspec: "
      "{minMember: 2}\n";
  EXPECT_THAT(at(toValue(estimateFor(gpuGroup("g", 1, "maxSize: 2"), group + member)),
                 "unplaced/0/reasons/g"),
              HasSubstr("its gang default/pg needs 2 pods, and has only 1"));
  const std::string running =
      node("old", kGpuNode) + pod("q", "nvidia.com/gpu: 4",
                                  {"schedulerName: volcano, nodeName: old",
                                   "annotations: {scheduling.k8s.io/group-name: pg}"});
  EXPECT_EQ(bestFor(gpuGroup("g", 1, "maxSize: 2"), group + member + running), R"(1 on {"g":1})");
  const std::string leaving =
      node("old", kGpuNode) + pod("q", "nvidia.com/gpu: 4",
                                  {"schedulerName: volcano, nodeName: old",
                                   "annotations: {scheduling.k8s.io/group-name: pg}, "
                                   "deletionTimestamp: '2025-01-01T00:00:00Z'"});
  EXPECT_THAT(at(toValue(estimateFor(gpuGroup("g", 1, "maxSize: 2"), group + member + leaving)),
                 "unplaced/0/reasons/g"),
              HasSubstr("needs 2 pods, and has only 1"));
}

TEST(Best, FindsTheFullNodesThatThePodsWereCutFrom) {
  Random random(7);
  std::string yaml;
  for (int i = 0; i < 8; ++i) {
    const auto part = [&](std::size_t whole) {
      return std::pair(1 + random.below(whole / 2), 1 + random.below((whole / 2) - 1));
    };
    const auto [cpu1, cpu2] = part(64);
    const auto [memory1, memory2] = part(1024);
    const auto piece = [&](const char* name, std::size_t cpu, std::size_t memory) {
      yaml += workload("Job", name + std::to_string(i), 25,
                       fmt::format("cpu: {}, memory: {}Gi", cpu, memory));
    };
    piece("a", cpu1, memory1);
    piece("b", cpu2, memory2);
    piece("c", 64 - cpu1 - cpu2, 1024 - memory1 - memory2);
  }
  const autoscaler::Estimate result = estimateFor(gpuGroup("g", 8, "maxSize: 999"), yaml);
  EXPECT_EQ(summaryOf(result), R"(600 on {"g":200})");
  EXPECT_EQ(result.lowerBound.nodes, 200);
  EXPECT_GT(std::stoi(at(toValue(result), "stock/totalNodes")), 200);
}

TEST(Best, PacksMigClaimsOntoTheFewestCards) {
  const std::string group =
      "- {name: g, maxSize: 99, resources: {cpu: 96, memory: 384Gi}, gpu: {model: A100-40GB, "
      "count: 8, expose: dra, mig: {strategy: dynamic}}}";
  std::string yaml;
  for (const auto& [profile, count] : {std::pair("1g.5gb", 200),
                                       {"2g.10gb", 125},
                                       {"3g.20gb", 100},
                                       {"4g.20gb", 50},
                                       {"7g.40gb", 25}}) {
    const std::string name = "m" + std::string(profile, 2);
    yaml += claimTemplate(name, exactly(mig(profile))) +
            workload("Job", name, count, "cpu: 1", {fromTemplate(name)});
  }
  const autoscaler::Estimate result = estimateFor(group, yaml);
  EXPECT_EQ(summaryOf(result), R"(500 on {"g":21})");
  EXPECT_EQ(result.lowerBound.nodes, 21);
  EXPECT_NEAR(result.stranded.gpus, 168 - (1125.0 / 7), 0.001);
}

}  // namespace
}  // namespace gpuscale::test
