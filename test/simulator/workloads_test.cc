#include "test/simulator/play.h"

namespace gpuscale::test {
namespace {

using Workloads = Play;

constexpr const char* kFourGpus = "nvidia.com/gpu: 4";

TEST_F(Workloads, AStatefulSetBootsItsNodesOneAfterAnotherUnlessItIsParallel) {
  EXPECT_EQ(
      at(play(kSlowT4, apply(workload("StatefulSet", "db", 3, kFourGpus))), "simulatedSeconds"),
      "450");
  EXPECT_EQ(at(play(kSlowT4, apply(workload("StatefulSet", "db", 3, kFourGpus,
                                            {.workload = "podManagementPolicy: Parallel"}))),
               "simulatedSeconds"),
            "150");
}

TEST_F(Workloads, AStatefulSetReplacesItsPodsAndShrinks) {
  const Value result =
      play(kSlowT4, apply(workload("StatefulSet", "db", 3, kFourGpus)) +
                        apply(workload("StatefulSet", "db", 3, "nvidia.com/gpu: 3"), "at: 1h") +
                        "- {at: 2h, scale: statefulset/db, replicas: 1}\n");
  EXPECT_EQ(at(result, "pods/total"), "6");
  EXPECT_EQ(at(result, "groups/t4/peak"), "3");
  EXPECT_EQ(at(result, "groups/t4/final"), "1");
}

TEST_F(Workloads, AJobRunsInWavesUntilItHasItsCompletions) {
  const Value result =
      play(kSlowT4,
           apply(workload("Job", "j", 4, kOneGpu, {.workload = "completions: 10"}), "runFor: 1h"));
  EXPECT_EQ(at(result, "pods/scheduled"), "10");
  EXPECT_EQ(at(result, "gpuHours/allocated"), "10");
  EXPECT_EQ(at(result, "groups/t4/peak"), "1");
}

TEST_F(Workloads, RepeatedRunsMayOverlapAndADeleteEndsThemAll) {
  const std::string job = file(workload("Job", "train", 1, kFourGpus));
  const Value result = play(
      kSlowT4, "- {apply: " + job + ", every: 10m, times: 3}\n- {delete: " + job + ", at: 1h}\n");
  EXPECT_EQ(at(result, "groups/t4/peak"), "3");
  EXPECT_EQ(at(result, "groups/t4/final"), "0");
  EXPECT_THAT(at(result, "workloads"),
              testing::StartsWith(R"({"default/job/train":{"pods":{"total":3,)"));
}

TEST_F(Workloads, ARollingUpdateNeedsRoomForItsSurge) {
  const auto peakWith = [&](const std::string& strategy) {
    const With with{.workload = "strategy: {" + strategy + "}"};
    const Value result = play(
        kSlowT4, apply(workload("Deployment", "web", 4, kFourGpus, with)) +
                     apply(workload("Deployment", "web", 4, "nvidia.com/gpu: 3", with), "at: 1h"));
    EXPECT_EQ(at(result, "pods"), R"({"total":8,"scheduled":8,"unscheduled":0,"evicted":0})")
        << strategy;
    EXPECT_EQ(at(result, "groups/t4/final"), "4") << strategy;
    return at(result, "groups/t4/peak");
  };
  EXPECT_EQ(peakWith("rollingUpdate: {maxSurge: 2, maxUnavailable: 0}"), "6");
  EXPECT_EQ(peakWith("rollingUpdate: {maxSurge: 0, maxUnavailable: 1}"), "4");
  EXPECT_EQ(peakWith("type: Recreate"), "4");
}

/// One pod on a node, among those that `selection` picks.
std::string apartFrom(const std::string& selection) {
  return "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
         "[{topologyKey: kubernetes.io/hostname, " +
         selection + "}]}}";
}

TEST_F(Workloads, AJobsPodsCanBeSelectedByItsName) {
  for (const std::string label : {"job-name", "batch.kubernetes.io/job-name"}) {
    const With with{apartFrom("labelSelector: {matchLabels: {" + label + ": j}}")};
    EXPECT_EQ(at(play(kSlowT4, apply(workload("Job", "j", 4, "cpu: 1", with), "runFor: 1h")),
                 "groups/t4/peak"),
              "4")
        << label;
  }
}

TEST_F(Workloads, ARolloutsPodsAreToldApartByTheirTemplateHash) {
  const With with{
      .spec = apartFrom(
          "labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [pod-template-hash]"),
      .workload = "strategy: {rollingUpdate: {maxSurge: 100%, maxUnavailable: 0}}"};
  const Value result =
      play(kSlowT4, apply(workload("Deployment", "web", 4, "cpu: 1", with)) +
                        apply(workload("Deployment", "web", 4, "cpu: 2", with), "at: 1h"));
  EXPECT_EQ(at(result, "pods/scheduled"), "8");
  EXPECT_EQ(at(result, "groups/t4/peak"), "4");
}

TEST_F(Workloads, ADaemonSetTakesRoomOnEachNodeAndKeepsNone) {
  const Value result = play(
      kSlowT4, apply(workload("Job", "j", 4, "cpu: 4"), "runFor: 1h"),
      "cluster: [" +
          file(workload("DaemonSet", "agent", 0, "cpu: 1", {"tolerations: [{operator: Exists}]"})) +
          "]");
  EXPECT_EQ(at(result, "groups/t4/peak"), "4");
  EXPECT_EQ(at(result, "groups/t4/final"), "0");
  EXPECT_EQ(at(result, "pods/total"), "4");
}

TEST_F(Workloads, ADaemonSetThatNamesANodeTakesRoomOnNoOther) {
  const Value result =
      play(kSlowT4, apply(workload("Job", "j", 4, "cpu: 4"), "runFor: 1h"),
           "cluster: " + file(workload("DaemonSet", "agent", 0, "cpu: 1",
                                       {"nodeName: other, tolerations: [{operator: Exists}]"})));
  EXPECT_EQ(at(result, "groups/t4/peak"), "2");
}

TEST_F(Workloads, ADumpsWaitingDaemonSetPodIsNotDoubled) {
  const std::string dump = node("n", kGpuNode) + workload("DaemonSet", "agent", 0, "cpu: 3") +
                           pod("agent-x", "cpu: 3",
                               {.metadata = "ownerReferences: [{apiVersion: apps/v1, kind: "
                                            "DaemonSet, name: agent, controller: true}]"});
  const Value result = play(kSlowT4, apply(pod("p", "cpu: 4"), "at: 1m"), "cluster: " + file(dump));
  EXPECT_EQ(at(result, "pods/scheduled"), "1");
  EXPECT_EQ(at(result, "groups/t4/peak"), "0");
}

TEST_F(Workloads, APodThatIsDeletedWhileItWaitsNeverRan) {
  const std::string big = file(pod("big", "nvidia.com/gpu: 9"));
  const Value result =
      play(kSlowT4, "- {apply: " + big + "}\n- {delete: " + big + ", at: 5m}\n", "duration: 1h");
  EXPECT_EQ(at(result, "pods/unscheduled"), "1");
  EXPECT_EQ(at(result, "waitSeconds/max"), "300");
  EXPECT_EQ(at(result, "simulatedSeconds"), "3600");
}

}  // namespace
}  // namespace gpuscale::test
