#include "test/support/manifests.h"

#include "kube/admission.h"
#include "kube/workload.h"
#include "test/support/inputs.h"
#include "test/support/volcano.h"

namespace gpuscale::test {
namespace {

std::vector<std::string> warningsOf(const std::string& yaml) {
  Warnings warnings;
  kube::Manifests objects = kube::parseManifests(yaml, "m.yaml", warnings);
  kube::Admission(warnings).admit(objects);
  return warnings.all();
}

std::vector<std::string> namesIn(const kube::Manifests& objects) {
  std::vector<std::string> names;
  for (const auto& object : objects) names.push_back(object->key().toString());
  return names;
}

TEST(Manifests, ReadsFoldersListsAndBothFormats) {
  TempDir dir;
  dir.write("b.yml",
            pod("b", "cpu: 1") + "---\n{apiVersion: v1, kind: Service, metadata: {name: s}}\n");
  dir.write("a.json",
            R"({"apiVersion": "v1", "kind": "NodeList", "items": [{"metadata": {"name": "a"}}]})");
  dir.write(
      "c.YAML",
      "apiVersion: v1\nitems:\n- {apiVersion: v1, kind: Node, metadata: {name: c}}\nkind: List\n");
  dir.write("README.md", "not: [yaml");
  Warnings warnings;
  EXPECT_THAT(namesIn(kube::readManifests(std::vector{dir.path()}, warnings)),
              ElementsAre("a", "default/b", "c"));
  EXPECT_THAT(warnings.all(), IsEmpty());
}

TEST(Manifests, GeneratedNamesAreDistinctAndRepeatedNamesReplace) {
  const std::string generated = pod("''", "cpu: 1", {.metadata = "generateName: run-"});
  EXPECT_THAT(namesIn(objectsOf(generated + generated + pod("p", "cpu: 1") + pod("p", "cpu: 2"))),
              ElementsAre("default/run", "default/run-2", "default/p"));
  EXPECT_THAT(warningsOf(pod("p", "cpu: 1") + pod("p", "cpu: 2")),
              ElementsAre(HasSubstr("more than once")));
}

TEST(Manifests, TheLegacyGpuNameIsReadAsTheCurrentOneWithAWarning) {
  const std::string yaml = pod("p", "alpha.kubernetes.io/nvidia-gpu: 2");
  EXPECT_EQ(parse<kube::Pod>(yaml)->spec->totalRequests(),
            (kube::ResourceList{{"nvidia.com/gpu", kube::Quantity(2)}}));
  EXPECT_THAT(warningsOf(yaml),
              ElementsAre(AllOf(HasSubstr("m.yaml:5"), HasSubstr("read as nvidia.com/gpu"))));
}

TEST(Manifests, EachFieldThatIsNotModelledIsNamedOnce) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{}]}}",
       "a preferred podAntiAffinity"},
      {"affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: k, "
       "namespaceSelector: {matchLabels: {team: a}}}]}}",
       "a namespace is taken to have no label"},
      {"topologySpreadConstraints: [{whenUnsatisfiable: ScheduleAnyway}]", "ScheduleAnyway"},
      {"runtimeClassName: kata", "runtimeClassName"},
      {"schedulingGates: [{name: g}]", "schedulingGates"},
      {"priorityClassName: high", "\"high\" is not in the files"},
      {"nodeselector: {a: b}", "did you mean \"nodeSelector\"?"}};
  for (const auto& [field, named] : cases) {
    EXPECT_THAT(warningsOf(pod("a", "cpu: 1", {field}) + pod("b", "cpu: 1", {field})),
                ElementsAre(HasSubstr(named)));
  }
}

TEST(Manifests, WhatBatchSchedulersAndStorageAddThatIsNotModelledIsNamed) {
  const auto object = [](const std::string& apiVersion, const std::string& kind,
                         const std::string& more = "") {
    return "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: team}, " + more +
           "}";
  };
  const auto job = [](const std::string& spec, const std::string& task = "") {
    return volcanoJob("j", {volcanoTask("t", 1, "", task)}, spec);
  };
  const auto marked = [](const std::string& metadata) { return pod("p", "", {"", metadata}); };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {object("scheduling.volcano.sh/v1beta1", "Queue"), "the quota of Queue \"team\""},
      {object("kueue.x-k8s.io/v1beta1", "ClusterQueue"), "the quota of ClusterQueue \"team\""},
      {object("kueue.x-k8s.io/v1beta2", "LocalQueue"), "the quota of LocalQueue \"team\""},
      {object("v1", "ResourceQuota"), "ResourceQuota (v1) is not modelled"},
      {object("scheduling.volcano.sh/v1beta1", "PodGroup", "spec: {queue: q}"), "the queue \"q\""},
      {workload("StatefulSet", "s", 1, "", {.workload = "ordinals: {start: 5}"}), "ordinals.start"},
      {budget("web", "minAvailible: 1"), "minAvailible"},
      {job("queue: q"), "the queue \"q\" has no limit"},
      {marked("annotations: {scheduling.volcano.sh/queue-name: q}"), "the queue \"q\""},
      {marked("labels: {kueue.x-k8s.io/queue-name: q}"), "Kueue's quotas"},
      {marked("labels: {scheduling.x-k8s.io/pod-group: g}"), "scheduling.x-k8s.io/pod-group"},
      {marked("annotations: {kueue.x-k8s.io/podset-required-topology: r}"), "required-topology"},
      {marked("annotations: {volcano.sh/vgpu-podgroup-policy: spread}"), "vgpu-podgroup-policy"},
      {marked("annotations: {volcano.sh/vgpu-mode: mig}"), "vgpu-mode mig"},
      {job("networkTopology: {mode: hard}"), "networkTopology"},
      {job("policies: [{event: PodPending, action: AbortJob, timeout: 5m}]"),
       R"("AbortJob" on "PodPending" after a timeout)"},
      {job("", "dependsOn: {name: [u]}"), "dependsOn"},
      {job("", "topologyPolicy: restricted"), "topologyPolicy"},
      {object("storage.k8s.io/v1", "StorageClass", "volumeBindingMode: Immediate"), "Immediate"},
      {object("v1", "PersistentVolumeClaim", "spec: {accessModes: [ReadWriteOncePod]}"),
       "ReadWriteOncePod"},
      {workload("StatefulSet", "s", 1, "",
                {.workload = "persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}"}),
       "deleting a StatefulSet's claims"}};
  for (const auto& [yaml, named] : cases)
    EXPECT_THAT(warningsOf(yaml), ElementsAre(HasSubstr(named)));
  EXPECT_THAT(warningsOf(job("queue: default, policies: [{event: PodFailed, action: RestartJob}]")),
              IsEmpty());
}

TEST(Manifests, AnotherGroupsJobIsNotMistakenForABatchJob) {
  const std::string yaml = "{apiVersion: example.com/v1, kind: Job, metadata: {name: j}}";
  EXPECT_THAT(objectsOf(yaml), IsEmpty());
  EXPECT_THAT(warningsOf(yaml), ElementsAre(HasSubstr("Job (example.com/v1) is not modelled")));
}

TEST(Manifests, WhatAnApiServerWouldRefuseIsRefused) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {pod("p", "nvidia.com/gpu: 0.5"),
       "test.yaml:5: spec.containers[0].resources.limits.nvidia.com/gpu: expected a whole"},
      {pod("p", "memory: 512GB"), "with no B"},
      {pod("p", "cpu: -1"), "not negative"},
      {pod("p", "gpu: 1"), "needs a domain"},
      {pod("p", "",
           {"initContainers: [{resources: {requests: {a.io/b: 1}, limits: {a.io/b: 2}}}]"}),
       "exactly its limit"},
      {pod("p", "", {"resources: {limits: {nvidia.com/gpu: 1}}"}), "belong to a container"},
      {pod("p", "", {"tolerations: [{key: k, effect: Noschedule}]"}),
       "did you mean \"NoSchedule\"?"},
      {workload("Deployment", "d", -1, ""), "spec.replicas: expected a whole number"},
      {"apiVersion: v1\nmetadata: {name: p}", "kind: missing"},
      {"{apiVersion: apps/v1, kind: deployment}", "did you mean Deployment in apps/v1?"},
      {"{apiVersion: v1, kind: Job}", "did you mean Job in batch/v1?"},
      {"just text", "expected a Kubernetes object"}};
  for (const auto& entry : cases) {
    EXPECT_THAT(errorOf([&] { objectsOf(entry.first); }), HasSubstr(entry.second));
  }
}

TEST(Job, WantsNoMorePodsThanItHasCompletionsLeft) {
  const auto job =
      parse<kube::Workload>(workload("Job", "j", 4, "", {.workload = "completions: 6"}));
  EXPECT_EQ(job->wantedPods(), 4);
  job->succeeded = 5;
  EXPECT_EQ(job->wantedPods(), 1);
}

TEST(Job, ASuspendedOneCountsOnlyInAKueueQueue) {
  const auto job =
      parse<kube::Workload>(workload("Job", "j", 3, "", {.workload = "suspend: true"}));
  EXPECT_EQ(job->wantedPods(), 0);
  job->meta.labels.set(kube::kKueueQueueLabel, "team");
  EXPECT_EQ(job->wantedPods(), 3);
}

TEST(Admission, GivesAPodThePriorityAndThePreemptionPolicyOfItsClass) {
  const std::string yaml = pod("low", "") + pod("high", "", {"priorityClassName: urgent"}) +
                           "---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: "
                           "{name: urgent}, value: 9, preemptionPolicy: Never}";
  Warnings warnings;
  kube::Manifests objects = objectsOf(yaml);
  kube::Admission(warnings).admit(objects);
  EXPECT_EQ(kube::as<kube::Pod>(objects[1])->spec->priority, 9);
  EXPECT_TRUE(kube::as<kube::Pod>(objects[0])->spec->preempts);
  EXPECT_FALSE(kube::as<kube::Pod>(objects[1])->spec->preempts);
  EXPECT_THAT(warnings.all(), IsEmpty());
}

TEST(StringMap, AnEditLeavesItsCopiesAlone) {
  const kube::StringMap shared = {{"a", "1"}, {"b", "2"}};
  kube::StringMap edited = shared;
  edited.set("a", "3");
  edited.erase("b");
  EXPECT_THAT(edited.entries(), ElementsAre(Pair("a", "3")));
  EXPECT_THAT(shared.entries(), ElementsAre(Pair("a", "1"), Pair("b", "2")));
}

}  // namespace
}  // namespace gpuscale::test
