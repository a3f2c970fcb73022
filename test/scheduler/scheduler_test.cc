#include "test/scheduler/stage.h"

namespace gpuscale::test {
namespace {

Stage::Lines decisionsFor(const std::string& yaml) {
  return Stage().apply(yaml);
}

TEST(Scheduler, SpreadsOverTheEmptierNodes) {
  const std::string limits = "cpu: 2, memory: 8Gi";
  EXPECT_THAT(decisionsFor(node("a", kGpuNode) + node("b", kGpuNode) +
                           replica("old", "a", "cpu: 3, memory: 12Gi") + pod("p1", limits) +
                           pod("p2", limits) + pod("p3", limits)),
              ElementsAre("p1@b", "p2@b", "p3@a"));
}

TEST(Scheduler, HigherPriorityGoesFirstAndTheRestAreReported) {
  EXPECT_THAT(decisionsFor(node("a", kGpuNode) + pod("low", "cpu: 8") +
                           pod("urgent", "cpu: 8", {"priority: 1"}) +
                           pod("gated", "", {"schedulingGates: [{name: g}]"})),
              ElementsAre("urgent@a", "low@"));
}

TEST(Scheduler, SoftTaintsAndPreferencesOutweighFreeRoom) {
  const std::string busy = node("busy", kGpuNode, {.metadata = "labels: {liked: 'yes'}"}) +
                           replica("old", "busy", "cpu: 6, memory: 24Gi");
  EXPECT_THAT(
      decisionsFor(busy + node("idle", kGpuNode, {"taints: [{key: k, effect: PreferNoSchedule}]"}) +
                   pod("p", "cpu: 1")),
      ElementsAre("p@busy"));
  EXPECT_THAT(
      decisionsFor(busy + node("idle", kGpuNode) +
                   pod("p", "cpu: 1",
                       {"affinity: {nodeAffinity: "
                        "{preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, "
                        "preference: {matchExpressions: [{key: liked, operator: Exists}]}}]}}"})),
      ElementsAre("p@busy"));
}

TEST(Scheduler, APodThatWaitsSaysWhyAndStartsWhenThereIsRoom) {
  Stage stage;
  stage.apply(pod("p", "nvidia.com/gpu: 4"));
  EXPECT_EQ(stage.explain("p"), "there is no node");
  stage.apply(node("a", kGpuNode) + replica("on-a", "a", kOneGpu) + node("b", kGpuNode) +
              replica("on-b", "b", kOneGpu) +
              node("c", kGpuNode, {"taints: [{key: k, effect: NoSchedule}]"}));
  EXPECT_EQ(stage.explain("p"),
            "on 2 nodes, nvidia.com/gpu: needs 4, 3 free; "
            "on 1 node, taint k:NoSchedule is not tolerated");
  EXPECT_THAT(stage.finish("on-b"), ElementsAre("p@b"));
}

TEST(Scheduler, EachPodIsScoredByTheSchedulerThatItNames) {
  Stage stage(kubeConfig("NodeResourcesFit", "scoringStrategy: {type: MostAllocated}"));
  EXPECT_THAT(stage.apply(node("busy", kGpuNode) + replica("old", "busy", "cpu: 4, memory: 16Gi") +
                          node("idle", kGpuNode) + pod("packed", "cpu: 1") +
                          pod("spread", "cpu: 1", {kByVolcano}) +
                          pod("unknown", "cpu: 1", {"schedulerName: other"})),
              ElementsAre("packed@busy", "spread@idle", "unknown@busy"));
}

}  // namespace
}  // namespace gpuscale::test
