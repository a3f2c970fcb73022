#include "test/scheduler/stage.h"

namespace gpuscale::test {
namespace {

std::string running(const std::string& name, const std::string& node, int gpus, int priority) {
  return replica(name, node, "nvidia.com/gpu: " + std::to_string(gpus),
                 {"priority: " + std::to_string(priority)});
}

std::string urgent(int gpus, const std::string& spec = "preemptionPolicy: PreemptLowerPriority") {
  return pod("urgent", "nvidia.com/gpu: " + std::to_string(gpus), {"priority: 5, " + spec});
}

TEST(Preemption, TakesTheFewestAndLeastImportantPodsThatMakeRoom) {
  EXPECT_THAT(Stage().apply(node("a", kGpuNode) + running("lowest", "a", 1, -1) +
                            running("old", "a", 1, 0) + running("new", "a", 1, 0) +
                            running("equal", "a", 1, 5) + urgent(2)),
              ElementsAre("-new", "-lowest", "urgent@a"));
}

TEST(Preemption, TakesNoneUnlessThatIsEnough) {
  Stage stage;
  EXPECT_THAT(stage.apply(node("a", kGpuNode) + running("low", "a", 2, 0) +
                          running("equal", "a", 2, 5) + urgent(3)),
              ElementsAre("urgent@"));
  EXPECT_THAT(stage.finish("equal"), ElementsAre("-low", "urgent@a"));
}

TEST(Preemption, PrefersTheNodeWithLowerThenFewerThenYoungerVictims) {
  const std::string first = node("a", kGpuNode) + node("b", kGpuNode) + running("big", "a", 4, 1);
  EXPECT_THAT(Stage().apply(first + running("x", "b", 2, 0) + running("y", "b", 2, 0) + urgent(4)),
              Contains("urgent@b"));
  EXPECT_THAT(Stage().apply(first + running("x", "b", 2, 1) + running("y", "b", 2, -9) + urgent(4)),
              Contains("urgent@a"));
  EXPECT_THAT(Stage().apply(first + running("young", "b", 4, 1) + urgent(4)), Contains("urgent@b"));
}

TEST(Preemption, BreaksABudgetOnlyIfItMust) {
  const std::string guarded =
      budget("web", "minAvailable: 1") + node("a", kGpuNode) + running("web", "a", 4, 0);
  EXPECT_THAT(
      Stage().apply(guarded + node("b", kGpuNode) +
                    pod("other", "nvidia.com/gpu: 4", {"nodeName: b, priority: 3"}) + urgent(4)),
      ElementsAre("-other", "urgent@b"));
  EXPECT_THAT(Stage().apply(guarded + urgent(4)), ElementsAre("-web", "urgent@a"));
}

TEST(Preemption, APodOrASchedulerCanForgoIt) {
  const std::string full = node("a", kGpuNode) + running("low", "a", 4, 0);
  for (const auto& [spec, reason] :
       {std::pair("preemptionPolicy: Never", "its preemptionPolicy is Never"),
        {kByVolcano, "its scheduler does not preempt"}}) {
    Stage stage;
    EXPECT_THAT(stage.apply(full + urgent(1, spec)), ElementsAre("urgent@"));
    EXPECT_THAT(stage.explain("urgent"), HasSubstr(reason));
  }
  EXPECT_THAT(Stage("{kind: KubeSchedulerConfiguration, profiles: [{plugins: {postFilter: "
                    "{disabled: [{name: DefaultPreemption}]}}}]}")
                  .apply(full + urgent(1)),
              ElementsAre("urgent@"));
}

TEST(Preemption, ALowerPodDoesNotTakeTheRoomThatIsBeingMade) {
  EXPECT_THAT(
      Stage().apply(node("a", kGpuNode) + running("low", "a", 2, 0) + pod("small", kOneGpu) +
                    pod("first", kOneGpu, {"priority: 7"}) + urgent(3)),
      ElementsAre("first@a", "-low", "urgent@a", "small@"));
}

TEST(Preemption, ClearsAPodThatIsInTheWayOfAntiAffinity) {
  EXPECT_THAT(
      Stage().apply(node("a", kGpuNode) + running("web", "a", 1, 0) +
                    pod("bystander", kOneGpu, {"nodeName: a"}) +
                    urgent(1,
                           "affinity: {podAntiAffinity: "
                           "{requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: "
                           "{matchLabels: {app: web}}, topologyKey: kubernetes.io/hostname}]}}")),
      ElementsAre("-web", "urgent@a"));
}

TEST(Preemption, FreesRoomOnOneCard) {
  Stage stage;
  stage.apply(node("n", "pods: 9, volcano.sh/gpu-number: 2, volcano.sh/gpu-memory: 10") +
              pod("firm", "volcano.sh/gpu-memory: 3", {"priority: 9"}) +
              pod("low", "volcano.sh/gpu-memory: 3") + pod("least", "volcano.sh/gpu-memory: 1"));
  EXPECT_THAT(stage.apply(pod("urgent", "volcano.sh/gpu-memory: 3", {"priority: 5"})),
              ElementsAre("-low", "urgent@n"));
  EXPECT_EQ(stage["urgent"].meta.annotations.get("volcano.sh/gpu-index"), "1");
}

TEST(Preemption, LeavesDaemonSetsAlone) {
  EXPECT_THAT(Stage().apply(node("a", kGpuNode) +
                            pod("agent", kOneGpu,
                                {"nodeName: a",
                                 "ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: "
                                 "agent, controller: true}]"}) +
                            urgent(4)),
              ElementsAre("urgent@"));
}

}  // namespace
}  // namespace gpuscale::test
