#include "kube/volcano.h"

#include "test/kube/round_trip.h"
#include "test/support/inputs.h"
#include "test/support/volcano.h"

namespace gpuscale::test {
namespace {

using kube::VolcanoJob;

/// Two masters of one CPU, one of which must run, and four workers of one GPU, two of which must.
std::string mastersAndWorkers(const std::string& more) {
  return volcanoJob("j",
                    {volcanoTask("master", 2, "cpu: 1", "minAvailable: 1"),
                     volcanoTask("worker", 4, kOneGpu, "minAvailable: 2")},
                    more);
}

kube::ResourceList resourcesOf(const std::string& list) {
  return parse<kube::Node>(node("n", list))->capacity;
}

TEST(VolcanoJob, ItsQuorumIsTheSumOfItsTasksUnlessItStatesOne) {
  const auto summed = parse<VolcanoJob>(mastersAndWorkers(""));
  EXPECT_EQ(summed->quorum.pods, 3);
  EXPECT_EQ(summed->quorum.ofTask("worker"), 2);
  EXPECT_EQ(parse<VolcanoJob>(mastersAndWorkers("minAvailable: 2"))->quorum.ofTask("worker"), 0);
}

TEST(VolcanoJob, ItsGroupAsksForEachTasksMinimumAndThenForTheFirstPods) {
  const auto minimumWith = [](const std::string& more) {
    return parse<VolcanoJob>(mastersAndWorkers(more))->makeGroup()->minResources;
  };
  EXPECT_EQ(minimumWith(""), resourcesOf("cpu: 1, nvidia.com/gpu: 2"));
  EXPECT_EQ(minimumWith("minAvailable: 5"), resourcesOf("cpu: 2, nvidia.com/gpu: 3"));
  EXPECT_EQ(minimumWith("minAvailable: 2"), resourcesOf("cpu: 2"));
}

TEST(VolcanoJob, ItsPodsAreVolcanosAndKnowTheirGroupAndTask) {
  const auto job = parse<VolcanoJob>(mastersAndWorkers("priorityClassName: high"));
  job->meta.uid = "u";
  const kube::PodPtr made = job->makePod(job->tasks.at(1), 3);
  EXPECT_EQ(made->meta.name, "j-worker-3");
  EXPECT_EQ(made->meta.annotations.get(kube::kGroupNameAnnotation), "j-u");
  EXPECT_EQ(made->meta.annotations.get(kube::kTaskAnnotation), "worker");
  EXPECT_EQ(made->spec->schedulerName, "volcano");
  EXPECT_EQ(made->spec->priorityClassName, "high");
  EXPECT_EQ(kube::volcanoJobOf(*made), job->key());
}

TEST(VolcanoJob, SurvivesARoundTrip) {
  const std::string yaml =
      mastersAndWorkers(
          "minAvailable: 4, minSuccess: 2, maxRetry: 7, policies: [{events: [PodEvicted], action: "
          "RestartJob}, {event: TaskCompleted, action: CompleteJob}]") +
      "status: {state: {phase: Aborted}}";
  const auto job = roundTrip<VolcanoJob>(yaml);
  EXPECT_EQ(job->quorum.pods, 4);
  EXPECT_THAT(job->quorum.byTask, ElementsAre(Pair("master", 1), Pair("worker", 2)));
  EXPECT_EQ(job->minSuccess, 2);
  EXPECT_EQ(job->maxRetry, 7);
  EXPECT_TRUE(job->finished);
  const VolcanoJob::Task& workers = job->tasks.at(1);
  EXPECT_EQ(workers.replicas, 4);
  EXPECT_TRUE(workers.restartsJob && workers.completesJob);
  EXPECT_TRUE(workers.pod.sameAs(parse<VolcanoJob>(yaml)->tasks.at(1).pod));
}

TEST(VolcanoJob, WhatVolcanoWouldRefuseIsRefused) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {mastersAndWorkers("minAvailable: 7"), "minAvailable: expected a whole number from 0 to 6"},
      {volcanoJob("j", {volcanoTask("t", 1, "", "minAvailable: 2")}), "from 0 to 1"},
      {volcanoJob("j", {volcanoTask("t", 1, ""), volcanoTask("t", 1, "")}), "there twice"},
      {"{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, metadata: {name: j}}",
       "tasks: missing"}};
  for (const auto& entry : cases)
    EXPECT_THAT(errorOf([&] { objectsOf(entry.first); }), HasSubstr(entry.second));
}

TEST(PodGroup, SurvivesARoundTripWithoutTheNamesOfQuotas) {
  const auto group = roundTrip<kube::PodGroup>(
      podGroup("g",
               "minMember: 3, minTaskMember: {a: 2}, priorityClassName: high, minResources: "
               "{cpu: 2, requests.cpu: 2, count/pods: 3, pods: 3}") +
      "status: {phase: Inqueue}");
  EXPECT_EQ(group->quorum.pods, 3);
  EXPECT_EQ(group->quorum.ofTask("a"), 2);
  EXPECT_EQ(group->minResources, resourcesOf("cpu: 2"));
  EXPECT_EQ(group->priorityClassName, "high");
  EXPECT_FALSE(group->isHeld());
}

TEST(PodGroup, AWorkloadGetsOneIfItsPodsAreVolcanosAndNameNone) {
  const auto setWith = [](const With& with) {
    return parse<kube::Workload>(workload("ReplicaSet", "r", 5, "cpu: 500m", with));
  };
  EXPECT_FALSE(getsPodGroup(*setWith({})));
  EXPECT_FALSE(getsPodGroup(*setWith({kByVolcano, memberOf("g")})));
  const auto set = setWith({kByVolcano});
  EXPECT_TRUE(getsPodGroup(*set));
  set->meta.annotations.set(kube::kMinMemberAnnotation, "3");
  EXPECT_EQ(makeGroupFor(*set)->quorum.pods, 3);
  EXPECT_EQ(makeGroupFor(*set)->minResources, resourcesOf("cpu: 1500m"));
}

}  // namespace
}  // namespace gpuscale::test
