#include "utilization/drain.h"

#include "autoscaler/offline/dump.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"
#include "utilization/usage.h"

namespace gpuscale::test {
namespace {

using estimator::Policy;

constexpr Time kNoon = std::chrono::sys_days(std::chrono::year(2026) / 1 / 1) + 12h;

std::string annotated(const std::string& key, const std::string& value) {
  return "annotations: {cluster-autoscaler.kubernetes.io/" + key + ": '" + value + "'}";
}

std::string ownedBy(const std::string& apiVersion, const std::string& kind) {
  return "ownerReferences: [{apiVersion: " + apiVersion + ", kind: " + kind +
         ", name: web, controller: true}]";
}

/// The objects of `yaml`, whose first is the node to look at.
struct Dump {
  explicit Dump(const std::string& yaml) {
    Warnings warnings;
    kube::Manifests objects = objectsOf(yaml);
    loadDump({}, objects, state, warnings);
  }

  autoscaler::ClusterState state{-10};
};

/// A blocker's code, "moves" or "stays", for one pod on the node "n".
std::string fateOf(const std::string& yaml, const utilization::DrainOptions& options = {}) {
  Dump dump(node("n", kGpuNode) + workload("ReplicaSet", "web", 1, "") +
            workload("DaemonSet", "web", 0, "") + yaml);
  const utilization::Guardians& guardians = dump.state.guardians();
  const utilization::Drain drain = planDrain(dump.state.snapshot()[0], guardians,
                                             utilization::BudgetLedger(guardians), options, kNoon);
  if (!drain.blockers.empty()) return drain.blockers[0].code;
  if (!drain.awaited.empty()) return drain.awaited[0].code;
  return drain.toMove.empty() ? "stays" : "moves";
}

std::string bare(const std::string& metadata) {
  return pod("p", "", {"nodeName: n", metadata});
}

TEST(Drain, APodMovesOnlyIfSomethingWillReplaceIt) {
  EXPECT_EQ(fateOf(replica("p", "n", "")), "moves");
  EXPECT_EQ(fateOf(bare("")), "NoController");
  EXPECT_EQ(fateOf(bare(ownedBy("batch/v1", "Job"))), "ControllerNotFound");
  EXPECT_EQ(fateOf(bare(ownedBy("ray.io/v1", "RayCluster"))), "CustomController");
  EXPECT_EQ(fateOf(bare(ownedBy("ray.io/v1", "RayCluster")),
                   {.skipNodesWithCustomControllerPods = false}),
            "moves");
  EXPECT_EQ(fateOf(replica("p", "n", ""), {.minReplicaCount = 2}), "MinReplicasReached");
}

TEST(Drain, AVolcanoJobIsLookedForAmongBatchJobsEvenIfItsPodIsSafeToEvict) {
  const std::string owner = ownedBy("batch.volcano.sh/v1alpha1", "Job");
  EXPECT_EQ(fateOf(bare(owner)), "ControllerNotFound");
  EXPECT_EQ(fateOf(bare(owner + ", " + annotated("safe-to-evict", "true"))), "ControllerNotFound");
  EXPECT_EQ(fateOf(bare(owner) + workload("Job", "web", 1, "")), "moves");
  EXPECT_EQ(fateOf(bare(owner), {.skipNodesWithCustomControllerPods = false}), "moves");
}

TEST(Drain, DaemonSetMirrorAndLongTerminatingPodsNeedNoPlace) {
  EXPECT_EQ(fateOf(bare(ownedBy("apps/v1", "DaemonSet"))), "stays");
  EXPECT_EQ(fateOf(bare("annotations: {kubernetes.io/config.mirror: x}")), "stays");
  EXPECT_EQ(fateOf(bare("deletionTimestamp: 2026-01-01T11:58:59Z")), "stays");
  EXPECT_EQ(fateOf(bare("deletionTimestamp: 2026-01-01T11:59:00Z")), "NoController");
}

TEST(Drain, SafeToEvictOverridesTheOtherRules) {
  EXPECT_EQ(fateOf(bare(annotated("safe-to-evict", "true"))), "moves");
  EXPECT_EQ(fateOf(replica("p", "n", "", {.metadata = annotated("safe-to-evict", "false")})),
            "NotSafeToEvict");
  EXPECT_EQ(fateOf(bare(annotated("safe-to-evict", "on-completion"))), "AwaitsCompletion");
  EXPECT_EQ(
      fateOf(bare(annotated("safe-to-evict", "on-completion")), {.honoursOnCompletion = false}),
      "NoController");
}

TEST(Drain, OnlyVolumesOnTheNodesDiskBlock) {
  const std::string scratch = "volumes: [{name: a, emptyDir: {}}, {name: b, hostPath: {path: /}}]";
  EXPECT_EQ(fateOf(replica("p", "n", "", {scratch})), "LocalStorage");
  EXPECT_EQ(fateOf(replica("p", "n", "", {scratch, annotated("safe-to-evict-local-volumes", "a")})),
            "LocalStorage");
  EXPECT_EQ(
      fateOf(replica("p", "n", "", {scratch, annotated("safe-to-evict-local-volumes", "a,b")})),
      "moves");
  EXPECT_EQ(fateOf(replica("p", "n", "", {scratch}), {.skipNodesWithLocalStorage = false}),
            "moves");
  EXPECT_EQ(fateOf(replica("p", "n", "", {"volumes: [{name: shm, emptyDir: {medium: Memory}}]"})),
            "moves");
}

TEST(Drain, ASystemPodBlocksForItsFirstHour) {
  const auto createdAt = [](const std::string& time) {
    return fateOf(
        replica("p", "n", "",
                {.metadata = "namespace: kube-system, creationTimestamp: 2026-01-01T" + time}),
        {.skipNodesWithCustomControllerPods = false});
  };
  EXPECT_EQ(createdAt("11:00:00Z"), "SystemPod");
  EXPECT_EQ(createdAt("10:59:59Z"), "moves");
}

TEST(Drain, ABudgetBlocksWhenItHasNothingLeft) {
  const std::string covered = replica("p", "n", "") + budget("web", "minAvailable: 1");
  EXPECT_EQ(fateOf(covered + "status: {disruptionsAllowed: 0}"), "DisruptionBudget");
  EXPECT_EQ(fateOf(covered + "status: {disruptionsAllowed: 1}"), "moves");
  EXPECT_EQ(fateOf(replica("p", "n", "") + budget("other", "minAvailable: 1")), "moves");
}

std::string usageIn(const std::string& yaml, Policy policy, bool ignoreDaemonSets = false) {
  Dump dump(yaml);
  const estimator::Snapshot& snapshot = dump.state.snapshot();
  const utilization::Usage usage = utilization::usageOf(
      snapshot[0], snapshot, {.gpuLabel = "gpu", .ignoreDaemonSets = ignoreDaemonSets}, policy);
  return usage.deciding ? usage.deciding->resource + '=' + Value(usage.deciding->share).text()
                        : "none";
}

TEST(Usage, AGpuNodeIsJudgedByItsGpusAlone) {
  const std::string yaml = node("n", kGpuNode) + replica("p", "n", "cpu: 8, nvidia.com/gpu: 1");
  EXPECT_EQ(usageIn(yaml, Policy::kStock), "nvidia.com/gpu=0.25");
  EXPECT_EQ(usageIn(yaml, Policy::kBest), "nvidia.com/gpu=0.25");
}

TEST(Usage, OnlyBestSeesAcceleratorsThatTheAutoscalerDoesNotKnow) {
  const std::string yaml = node("n", "cpu: 8, memory: 8Gi, huawei.com/Ascend910: 8") +
                           replica("p", "n", "cpu: 1, memory: 2Gi, huawei.com/Ascend910: 8");
  EXPECT_EQ(usageIn(yaml, Policy::kStock), "memory=0.25");
  EXPECT_EQ(usageIn(yaml, Policy::kBest), "huawei.com/Ascend910=1");
}

TEST(Usage, StockReadsALabelledNodeWithNoGpuAsIdleAndFailsOnOneWithNoMemory) {
  const std::string busy = replica("p", "n", "cpu: 6");
  const std::string labelled = node("n", "cpu: 8, memory: 8Gi", {.metadata = "labels: {gpu: T4}"});
  EXPECT_EQ(usageIn(labelled + busy, Policy::kStock), "nvidia.com/gpu=0");
  EXPECT_EQ(usageIn(labelled + busy, Policy::kBest), "cpu=0.75");
  EXPECT_EQ(usageIn(node("n", "cpu: 8") + busy, Policy::kStock), "none");
}

TEST(Usage, IgnoredDaemonSetPodsLeaveBothSides) {
  const std::string yaml = node("n", "cpu: 10, memory: 8Gi") + replica("p", "n", "cpu: 2") +
                           pod("d", "cpu: 2", {"nodeName: n", ownedBy("apps/v1", "DaemonSet")});
  EXPECT_EQ(usageIn(yaml, Policy::kStock), "cpu=0.4");
  EXPECT_EQ(usageIn(yaml, Policy::kStock, true), "cpu=0.25");
}

}  // namespace
}  // namespace gpuscale::test
