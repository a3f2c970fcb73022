#include "autoscaler/offline/estimate.h"

#include <fmt/format.h>

#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using estimator::Policy;

constexpr const char* kT4 =
    "- {name: t4, maxSize: 3, pricePerHour: 2.5, resources: {cpu: 8, memory: 32Gi}, gpu: {model: "
    "T4, count: 4}, match: {pool: t4}}\n";

autoscaler::Estimate estimateOf(const std::string& groups, const std::string& yaml,
                                Policy policy = Policy::kStock, std::uint64_t seed = 1) {
  Warnings warnings;
  autoscaler::EstimateOptions options{.seed = seed, .listsPlacements = true};
  options.settings.planner.rules.policy = policy;
  return estimate(groupsOf(groups), objectsOf(yaml), options, warnings);
}

TEST(Estimate, BuysUpToMaxSizeAndSaysWhyTheRestWaits) {
  const Value result = toValue(estimateOf(
      kT4, workload("Deployment", "web", 14, kOneGpu) + pod("big", "nvidia.com/gpu: 9")));
  EXPECT_EQ(at(result, "nodes"), R"({"t4":3})");
  EXPECT_EQ(at(result, "pricePerHour"), "7.5");
  EXPECT_EQ(at(result, "lowerBound"), R"({"nodes":3,"pricePerHour":7.5})");
  EXPECT_EQ(at(result, "pods"), R"({"total":15,"placed":12,"unplaced":3})");
  EXPECT_EQ(
      at(result, "unplaced"),
      R"([{"workload":"default/web","count":2,"reasons":{"t4":"at its maxSize of 3"}},)"
      R"({"workload":"default/big","count":1,"reasons":{"t4":"nvidia.com/gpu: needs 9, a node has 4"}}])");
  EXPECT_EQ(at(result, "placements/11"),
            R"({"pod":"default/web-11","group":"t4","node":"t4-2","devices":[]})");
}

TEST(Estimate, CountsEveryKindOfWorkload) {
  std::string yaml = pod("p", kOneGpu) + workload("DaemonSet", "d", 0, "");
  for (const char* kind : {"Deployment", "ReplicaSet", "StatefulSet", "Job"})
    yaml += workload(kind, "w", 2, kOneGpu);
  EXPECT_EQ(estimateOf(kT4, yaml).pods, 9);
}

TEST(Estimate, ExistingNodesAreFilledFirstAndCountTowardsTheirGroup) {
  const std::string cluster = node("t4-0", kGpuNode, {.metadata = "labels: {pool: t4}"}) +
                              replica("old", "t4-0", "nvidia.com/gpu: 3");
  const Value result = toValue(estimateOf(kT4, cluster + workload("Job", "new", 10, kOneGpu)));
  EXPECT_EQ(at(result, "nodes"), R"({"t4":2})");
  EXPECT_EQ(at(result, "pods"), R"({"total":10,"placed":9,"unplaced":1})");
  EXPECT_EQ(at(result, "placements/0/node"), "t4-0");
  EXPECT_EQ(at(result, "placements/1/node"), "t4-1");
}

TEST(Estimate, ATemplateThatNamesItsNodeHeedsItsLabelsAndNoTaint) {
  const std::string tainted = node("n", kGpuNode, {"taints: [{key: k, effect: NoSchedule}]"});
  const auto placed = [&](const std::string& spec) {
    return at(toValue(estimateOf(kT4, tainted + workload("Deployment", "w", 2, kOneGpu, {spec}))),
              "pods/placed");
  };
  EXPECT_EQ(placed("nodeName: n"), "2");
  EXPECT_EQ(placed("nodeName: n, affinity: {nodeAffinity: "
                   "{requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
                   "[{matchExpressions: [{key: spot, operator: Exists}]}]}}}"),
            "0");
}

TEST(Estimate, ADumpsPodsAreNotBoughtForAgain) {
  const std::string ofSet =
      "ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-abc, controller: true}]";
  const std::string dump = node("n", kGpuNode) + workload("Deployment", "web", 3, kOneGpu) +
                           pod("running", kOneGpu, {"nodeName: n", ofSet}) +
                           pod("pending", kOneGpu, {"", ofSet});
  const std::string set = R"(---
{apiVersion: apps/v1, kind: ReplicaSet,
 metadata: {name: web-abc, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, controller: true}]},
 spec: {replicas: 3, template: {spec: {containers: [{name: c}]}}}})";
  EXPECT_EQ(estimateOf(kT4, dump + set).pods, 2);
  EXPECT_EQ(estimateOf(kT4, dump).pods, 2);
}

TEST(Estimate, ADaemonSetCanLeaveTheSmallGroupTooShort) {
  const std::string groups =
      "- {name: small, maxSize: 9, resources: {cpu: 2, memory: 4096Mi}}\n"
      "- {name: large, maxSize: 9, resources: {cpu: 8, memory: 16Gi}}";
  const std::string app = pod("app", "memory: 3846Mi");
  EXPECT_EQ(at(toValue(estimateOf(groups, app)), "nodes"), R"({"small":1})");
  const Value result =
      toValue(estimateOf(groups, app + workload("DaemonSet", "agent", 0, "memory: 300Mi")));
  EXPECT_EQ(at(result, "nodes"), R"({"large":1})");
  EXPECT_EQ(at(result, "passedOver/small"),
            "memory: needs 3846Mi, a node has 3796Mi beside its DaemonSets");
  EXPECT_EQ(at(result, "pricePerHour"), "null");
}

TEST(Estimate, LeastWasteIgnoresGpusAndPricesWhereBestDoesNot) {
  const std::string groups =
      std::string(kT4) +
      "- {name: cpu, maxSize: 3, pricePerHour: 1, resources: {cpu: 8, memory: 32Gi}}\n"
      "- {name: huge, maxSize: 3, pricePerHour: 0.1, resources: {cpu: 16, memory: 64Gi}}";
  const std::string app = pod("app", "cpu: 8, memory: 16Gi");
  std::set<std::string> stock;
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    stock.insert(estimateOf(groups, app, Policy::kStock, seed).bill.purchases.at(0).group);
    EXPECT_EQ(estimateOf(groups, app, Policy::kBest, seed).bill.purchases.at(0).group, "huge");
  }
  EXPECT_THAT(stock, ElementsAre("cpu", "t4"));
  EXPECT_THAT(estimateOf(groups, app).passedOver,
              Contains(Pair("huge", HasSubstr("would be 1.25, against 0.5"))));
}

}  // namespace
}  // namespace gpuscale::test
