#include "base/document/writer.h"
#include "kube/codec/codec.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

/// "cpu=1 memory=2Gi" for a pod with this spec, and maybe a status.
std::string totalsOf(const std::string& spec) {
  const auto parsed =
      parse<kube::Pod>("apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec:\n" + spec);
  std::string text;
  for (const auto& [name, quantity] : parsed->spec->totalRequests()) {
    text += (text.empty() ? "" : " ") + name + '=' + quantity.toString();
  }
  return text;
}

TEST(PodTotals, ALimitStandsInForAMissingRequestOnly) {
  EXPECT_EQ(totalsOf(R"(
  containers:
    - resources: {requests: {cpu: 1, memory: 0}, limits: {cpu: 4, memory: 1Gi, nvidia.com/gpu: 2}}
    - resources: {limits: {cpu: 500m, nvidia.com/gpu: 1}})"),
            "cpu=1500m memory=0 nvidia.com/gpu=3");
}

TEST(PodTotals, AnInitContainerCountsWhereItNeedsMore) {
  EXPECT_EQ(totalsOf(R"(
  initContainers:
    - resources: {requests: {cpu: 4, memory: 1Gi}}
    - resources: {limits: {nvidia.com/gpu: 1}}
  containers:
    - resources: {requests: {cpu: 1, memory: 2Gi}})"),
            "cpu=4 memory=2Gi nvidia.com/gpu=1");
}

TEST(PodTotals, ASidecarRunsBesideWhatStartsAfterIt) {
  EXPECT_EQ(totalsOf(R"(
  initContainers:
    - resources: {requests: {cpu: 5}}
    - {restartPolicy: Always, resources: {requests: {cpu: 2, memory: 1Gi}}}
    - resources: {requests: {cpu: 4}}
  containers:
    - resources: {requests: {cpu: 1, memory: 2Gi}})"),
            "cpu=6 memory=3Gi");
}

TEST(PodTotals, ThePodLevelReplacesWhatItNamesAndOverheadIsAdded) {
  EXPECT_EQ(totalsOf(R"(
  resources: {requests: {cpu: 8}}
  overhead: {cpu: 250m, memory: 128Mi}
  containers:
    - resources: {limits: {cpu: 1, memory: 1Gi, nvidia.com/gpu: 1}})"),
            "cpu=8250m memory=1152Mi nvidia.com/gpu=1");
}

TEST(PodTotals, APodLevelLimitCountsWhereNoContainerAsks) {
  EXPECT_EQ(totalsOf(R"(
  resources: {limits: {cpu: 8, memory: 4Gi}}
  containers:
    - resources: {requests: {cpu: 1}})"),
            "cpu=1 memory=4Gi");
}

TEST(PodTotals, AContainerThatIsBeingResizedTakesTheMostUnlessThatWasRefused) {
  const std::string resizing = R"(
  containers: [{name: c, resources: {requests: {cpu: 1, memory: 9Gi}}}]
status:
  containerStatuses: [{name: c, resources: {requests: {cpu: 3, memory: 1Gi}}}]
)";
  EXPECT_EQ(totalsOf(resizing), "cpu=3 memory=9Gi");
  EXPECT_EQ(
      totalsOf(resizing +
               "  conditions: [{type: PodResizePending, status: 'True', reason: Infeasible}]"),
      "cpu=3 memory=1Gi");
}

TEST(PodCodec, ReadsBackWhatItWrites) {
  const auto original = parse<kube::Pod>(pod("p", "cpu: 1, nvidia.com/gpu: 2", {R"(
    nodeName: n, nodeSelector: {a: b}, priority: 7, readinessGates: [{conditionType: x}],
    tolerations: [{key: k, operator: Exists, effect: NoSchedule}],
    initContainers: [{name: s, restartPolicy: Always}], volumes: [{name: v, emptyDir: {}}],
    affinity: {nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
        {matchExpressions: [{key: z, operator: Gt, values: ['3']}]}]},
      preferredDuringSchedulingIgnoredDuringExecution: [
        {weight: 5, preference: {matchFields: [{key: metadata.name, operator: In, values: [n]}]}}]}})"}));
  const auto copy = parse<kube::Pod>(toJson(kube::encode(*original)));
  EXPECT_TRUE(*copy->spec == *original->spec);
  EXPECT_EQ(copy->nodeName, "n");
  EXPECT_THAT(copy->spec->localVolumes, ElementsAre("v"));
}

}  // namespace
}  // namespace gpuscale::test
