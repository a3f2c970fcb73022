#include "autoscaler/offline/survey.h"

#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

Value surveyOf(const std::string& yaml,
               const std::optional<provider::NodeGroups>& groups = std::nullopt) {
  Warnings warnings;
  return toValue(autoscaler::survey(groups, objectsOf(yaml), {}, warnings));
}

std::string pooled(const std::string& name) {
  return node(name, kGpuNode, {.metadata = "labels: {pool: gpu}"});
}

TEST(Survey, ANodeExactlyAtTheThresholdCanGoAndItsPodsThenFillTheOther) {
  const Value result = surveyOf(pooled("a") + pooled("b") + replica("p", "a", "nvidia.com/gpu: 2") +
                                replica("q", "b", "nvidia.com/gpu: 2"));
  EXPECT_EQ(
      at(result, "nodes/a"),
      R"({"utilization":0.5,"stock":0.5,"resource":"nvidia.com/gpu","stockResource":"nvidia.com/gpu",)"
      R"("figures":{"cpu":0,"memory":0,"nvidia.com/gpu":0.5},"cards":[],"group":null,"threshold":0.5,)"
      R"("removable":true,"blockers":[]})");
  EXPECT_EQ(at(result, "nodes/b/blockers/0/code"), "NoPlaceToMove");
}

TEST(Survey, ABudgetThatNeedsAJobsScaleAllowsNothing) {
  const std::string cluster = pooled("a") + pooled("b") + pod("pin", kOneGpu, {"nodeName: b"}) +
                              workload("Job", "j", 1, kOneGpu) +
                              pod("p", kOneGpu,
                                  {"nodeName: a",
                                   "labels: {app: j}, ownerReferences: [{apiVersion: batch/v1, "
                                   "kind: Job, name: j, controller: true}]"});
  for (const char* bound : {"maxUnavailable: 1", "minAvailable: 0%"})
    EXPECT_EQ(at(surveyOf(cluster + budget("j", bound)), "nodes/a/blockers/0/code"),
              "DisruptionBudget")
        << bound;
  EXPECT_EQ(at(surveyOf(cluster + budget("j", "minAvailable: 0")), "nodes/a/removable"), "true");
}

TEST(Survey, ListsEveryBlocker) {
  const Value result = surveyOf(
      node("n", kGpuNode,
           {.metadata =
                "annotations: {cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'}"}) +
      pod("db-0", "nvidia.com/gpu: 3", {"nodeName: n"}));
  EXPECT_EQ(at(result, "nodes/n/blockers/0/code"), "ScaleDownDisabled");
  EXPECT_EQ(at(result, "nodes/n/blockers/1/message"),
            "nvidia.com/gpu is at 0.75, above the threshold of 0.5");
  EXPECT_EQ(at(result, "nodes/n/blockers/2/code"), "NoController");
  EXPECT_EQ(at(result, "nodes/n/blockers/2/object"), "default/db-0");
}

TEST(Survey, GroupsGiveMinimumsAndThresholds) {
  const Value result = surveyOf(
      pooled("a") + pooled("b") + node("c", kGpuNode),
      groupsOf("- {name: g, minSize: 1, maxSize: 5, resources: {cpu: 1, memory: 1Gi}, "
               "match: {pool: gpu}, autoscaling: {scaleDownGpuUtilizationThreshold: 0.8}}"));
  EXPECT_EQ(at(result, "nodes/a/removable"), "true");
  EXPECT_EQ(at(result, "nodes/a/threshold"), "0.8");
  EXPECT_EQ(at(result, "nodes/b/blockers/0/code"), "MinSize");
  EXPECT_EQ(at(result, "nodes/c/blockers/0/code"), "NotAutoscaled");
}

TEST(Survey, ABudgetIsSpentAcrossNodes) {
  const Value result =
      surveyOf(pooled("a") + pooled("b") + pooled("c") + replica("p", "a", kOneGpu) +
               replica("q", "b", kOneGpu) + pod("pin", "", {"nodeName: c"}) +
               budget("web", "maxUnavailable: 50%"));
  EXPECT_EQ(at(result, "nodes/a/removable"), "true");
  EXPECT_EQ(at(result, "nodes/b/blockers/0/code"), "DisruptionBudget");
}

TEST(Survey, WarnsOfTheKindsThatADumpLacks) {
  Warnings warnings;
  autoscaler::survey(std::nullopt,
                     objectsOf(pooled("a") + replica("p", "a", "") + replica("q", "lost", "")), {},
                     warnings);
  EXPECT_THAT(warnings.all(),
              ElementsAre(HasSubstr("default/q on lost"), HasSubstr("no PodDisruptionBudget"),
                          HasSubstr("no ReplicaSet")));
  EXPECT_THAT(errorOf([] { surveyOf(pod("p", "")); }), HasSubstr("hold no Node"));
}

}  // namespace
}  // namespace gpuscale::test
