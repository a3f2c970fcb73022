// Volcano's Jobs, PodGroups and queue in a simulation.

#include "test/simulator/play.h"
#include "test/support/volcano.h"

namespace gpuscale::test {
namespace {

using VolcanoJobs = Play;

constexpr const char* kWholeNode = "nvidia.com/gpu: 4";

/// A group of four GPUs a node that has `size` nodes from the start to the end.
std::string fixed(int size, const std::string& expose = "device-plugin") {
  return "{name: t4, minSize: " + std::to_string(size) + ", maxSize: " + std::to_string(size) +
         ", resources: {cpu: 8, memory: 32Gi}, gpu: {model: T4, count: 4, expose: " + expose + "}}";
}

std::string workers(const std::string& name, int count, const std::string& more = "") {
  return volcanoJob(name, {volcanoTask("worker", count, kWholeNode)}, more);
}

TEST_F(VolcanoJobs, AJobRunsItsTasksOnceAndIsListedByItsOwnKind) {
  const std::string job = volcanoJob(
      "train", {volcanoTask("master", 1, "cpu: 1"), volcanoTask("worker", 2, kWholeNode)});
  const Value result = play(fixed(2), apply(job, "runFor: 1h, every: 2h, times: 2"));
  EXPECT_THAT(at(result, "workloads"),
              testing::StartsWith(R"({"default/vcjob/train":{"pods":{"total":6,"scheduled":6,)"));
  EXPECT_EQ(at(result, "gpuHours/allocated"), "16");
  EXPECT_THAT(warnings.all(), IsEmpty());
}

TEST_F(VolcanoJobs, UnderStockAHeldJobHasNoPodsToBuyNodesFor) {
  const Value result = play(kSlowT4, apply(workers("train", 2)), "duration: 1h");
  EXPECT_EQ(at(result, "groups/t4/peak"), "0");
  EXPECT_EQ(at(result, "pods"), R"({"total":2,"scheduled":0,"unscheduled":2,"evicted":0})");
  EXPECT_EQ(at(result, "waitSeconds/max"), "3600");
  EXPECT_THAT(at(result, "pending/0/reasons"),
              AllOf(HasSubstr("held in Pending, so the Job has no pods"),
                    HasSubstr("nvidia.com/gpu: needs 8, and the plugin proportion leaves 0 of")));
}

TEST_F(VolcanoJobs, UnderBestAHeldJobGetsItsNodesAndGivesThemBack) {
  const Value result =
      play(kSlowT4, apply(workers("train", 2), "runFor: 1h"), "autoscaler: {policy: best}");
  EXPECT_EQ(at(result, "pods"), R"({"total":2,"scheduled":2,"unscheduled":0,"evicted":0})");
  EXPECT_EQ(at(result, "groups/t4/peak"), "2");
  EXPECT_EQ(at(result, "groups/t4/final"), "0");
}

TEST_F(VolcanoJobs, WithoutTheEnqueueActionNothingIsHeld) {
  const Value result = play(
      kSlowT4, apply(workers("train", 2)),
      "schedulers: {volcano: " +
          file("actions: allocate\ntiers: [{plugins: [{name: gang}, {name: proportion}]}]") + "}");
  EXPECT_EQ(at(result, "pods/scheduled"), "2");
  EXPECT_EQ(at(result, "groups/t4/peak"), "2");
}

TEST_F(VolcanoJobs, ThePodsOfAHeldGroupWaitThoughTheyWouldFit) {
  const auto startedAsking = [&](const std::string& gpus) {
    return at(play(fixed(1), apply(podGroup("g", "minResources: {nvidia.com/gpu: " + gpus + "}") +
                                   pod("p", kOneGpu, {kByVolcano, memberOf("g")}))),
              "pods/scheduled");
  };
  EXPECT_EQ(startedAsking("4"), "1");
  EXPECT_EQ(startedAsking("5"), "0");
}

TEST_F(VolcanoJobs, PodsBeyondTheQuorumAreSeenByTheAutoscaler) {
  const Value result = play(
      "{name: t4, minSize: 1, maxSize: 9, resources: {cpu: 8, memory: 32Gi}, gpu: {model: T4, "
      "count: 4}}",
      apply(workers("train", 3, "minAvailable: 1")));
  EXPECT_EQ(at(result, "groups/t4/peak"), "3");
  EXPECT_EQ(at(result, "pods/scheduled"), "3");
}

TEST_F(VolcanoJobs, AHeldJobWaitsFromItsSubmissionAndHoldsUpNoSmallerOne) {
  const Value result = play(fixed(3), apply(workers("a", 2), "runFor: 1h") +
                                          apply(workers("b", 2), "at: 10m, runFor: 1h") +
                                          apply(workers("c", 1), "at: 20m, runFor: 1h"));
  EXPECT_EQ(at(result, "pods"), R"({"total":5,"scheduled":5,"unscheduled":0,"evicted":0})");
  EXPECT_EQ(at(result, "waitSeconds/p50"), "0");
  EXPECT_EQ(at(result, "waitSeconds/max"), "3000");
}

TEST_F(VolcanoJobs, TheHigherPriorityLeavesTheQueueFirst) {
  const std::string urgent =
      "---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, "
      "value: 9}\n";
  const Value result =
      play(fixed(1), apply(workers("a", 1), "runFor: 1h") + apply(workers("b", 1), "at: 1m") +
                         apply(urgent + workers("c", 1, "priorityClassName: urgent"), "at: 2m"));
  EXPECT_EQ(at(result, "pending/0/workload"), "default/vcjob/b");
  EXPECT_EQ(at(result, "pods/unscheduled"), "1");
}

TEST_F(VolcanoJobs, OtherSchedulersPodsHoldAJobOnlyBeyondTheOvercommitFactor) {
  const auto reasonsBeside = [&](int others) {
    return at(play(fixed(5), apply(workload("Deployment", "web", others, kWholeNode)) +
                                 apply(workers("train", 2), "at: 1m")),
              "pending/0/reasons");
  };
  EXPECT_THAT(reasonsBeside(4), AllOf(HasSubstr("maxSize"), Not(HasSubstr("held"))));
  EXPECT_THAT(reasonsBeside(5), HasSubstr("needs 8, and the plugin overcommit leaves 4 of"));
}

TEST_F(VolcanoJobs, ADeleteEndsARunningJobAndTheWaitOfAHeldOne) {
  const std::string jobs = file(workers("a", 1) + workers("b", 1));
  const Value result =
      play(fixed(1), "- {apply: " + jobs + "}\n- {delete: " + jobs + ", at: 1h}\n", "duration: 2h");
  EXPECT_EQ(at(result, "pods"), R"({"total":2,"scheduled":1,"unscheduled":1,"evicted":0})");
  EXPECT_EQ(at(result, "waitSeconds/max"), "3600");
  EXPECT_EQ(at(result, "gpuHours/allocated"), "4");
  EXPECT_EQ(at(result, "pending"), "[]");
}

TEST_F(VolcanoJobs, ALostPodIsReplacedUnlessAPolicyRestartsTheJob) {
  const std::string loss = "- {delete: " + file(pod("train-worker-1", "")) + ", at: 30m}\n";
  const auto outcomeWith = [&](const std::string& more) {
    const Value result = play(fixed(2), apply(workers("train", 2, more), "runFor: 1h") + loss);
    return at(result, "pods/scheduled") + " pods, " + at(result, "gpuHours/allocated") + " hours";
  };
  const std::string restart = "policies: [{event: PodEvicted, action: RestartJob}]";
  EXPECT_EQ(outcomeWith(""), "3 pods, 10 hours");
  EXPECT_EQ(outcomeWith(restart), "4 pods, 12 hours");
  EXPECT_EQ(outcomeWith(restart + ", maxRetry: 1"), "2 pods, 4 hours");
}

TEST_F(VolcanoJobs, AJobMayBeCompleteBeforeAllItsPodsAre) {
  const auto hoursWith = [&](const std::string& more) {
    const std::string job = volcanoJob(
        "j", {volcanoTask("a", 1, kWholeNode), volcanoTask("b", 2, kWholeNode, "minAvailable: 0")},
        more);
    return at(play(fixed(1), apply(job, "runFor: 1h")), "gpuHours/allocated");
  };
  EXPECT_EQ(hoursWith(""), "12");
  EXPECT_EQ(hoursWith("minSuccess: 2"), "8");
  EXPECT_EQ(hoursWith("policies: [{event: TaskCompleted, action: CompleteJob}]"), "4");
}

TEST_F(VolcanoJobs, AJobOfADumpKeepsItsGroupAndItsShareOfTheQueue) {
  std::string job = workers("old", 1);
  job.insert(job.find("name: old"), "uid: u, ");
  const std::string member =
      pod("old-worker-0", kWholeNode,
          {"nodeName: n", memberOf("old-u") +
                              ", ownerReferences: [{apiVersion: batch.volcano.sh/v1alpha1, kind: "
                              "Job, name: old, controller: true}]"});
  const Value result = play(fixed(0), apply(workers("new", 1)),
                            "cluster: " + file(node("n", kGpuNode) + member + job));
  EXPECT_EQ(at(result, "pods/total"), "1");
  EXPECT_THAT(at(result, "pending/0/reasons"), HasSubstr("proportion leaves 0 of the cluster's 4"));
}

TEST_F(VolcanoJobs, AJobOfADumpDoesNotRunItsSucceededPodsAgain) {
  const auto member = [](const std::string& name) {
    return pod(name, kWholeNode,
               {"nodeName: n",
                "annotations: {volcano.sh/task-spec: worker}, ownerReferences: [{apiVersion: "
                "batch.volcano.sh/v1alpha1, kind: Job, name: old, controller: true}]"});
  };
  const std::string dump = node("n", kGpuNode) + workers("old", 2) + member("old-worker-0") +
                           "status: {phase: Succeeded}\n" + member("old-worker-1");
  const Value result =
      play(fixed(1), apply(pod("p", "cpu: 1")), "duration: 1h\ncluster: " + file(dump));
  EXPECT_EQ(at(result, "pods/total"), "1");
}

TEST_F(VolcanoJobs, ADeploymentsPodsExistWhileTheirGroupIsHeldSoNodesAreBought) {
  std::string gang = workload("Deployment", "web", 3, kWholeNode, {kByVolcano});
  gang.insert(gang.find("name: web"), "annotations: {scheduling.volcano.sh/group-min-member: 3}, ");
  EXPECT_EQ(at(play(kSlowT4, apply(gang)), "pods/scheduled"), "3");
  const Value cramped = play(fixed(2), apply(gang));
  EXPECT_EQ(at(cramped, "pods/scheduled"), "0");
  EXPECT_THAT(at(cramped, "pending/0/reasons"), HasSubstr("needs 12, and the plugin proportion"));
}

TEST_F(VolcanoJobs, GpuHoursCountSharesOfCards) {
  const auto hoursOf = [&](const std::string& expose, const std::string& limits) {
    return at(play(fixed(1, expose), apply(workload("Deployment", "web", 2, limits, {kByVolcano})),
                   "duration: 1h"),
              "gpuHours");
  };
  EXPECT_EQ(hoursOf("volcano", "volcano.sh/gpu-number: 1"), R"({"provisioned":4,"allocated":2})");
  EXPECT_EQ(hoursOf("volcano", "volcano.sh/gpu-memory: 3840"),
            R"({"provisioned":4,"allocated":0.5})");
  EXPECT_EQ(
      hoursOf("volcano-vgpu",
              "volcano.sh/vgpu-number: 2, volcano.sh/vgpu-memory: 10, volcano.sh/vgpu-cores: 30"),
      R"({"provisioned":4,"allocated":1.2})");
}

}  // namespace
}  // namespace gpuscale::test
