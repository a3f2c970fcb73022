#include <fmt/format.h>

#include "test/scheduler/stage.h"

namespace gpuscale::test {
namespace {

using testing::EndsWith;
using testing::UnorderedElementsAre;

std::string nodeIn(const std::string& name, const std::string& zone) {
  return node(name, kGpuNode, {.metadata = "labels: {topology.kubernetes.io/zone: " + zone + "}"});
}

/// `kind` is podAffinity or podAntiAffinity.
std::string toWeb(const std::string& kind, const std::string& key) {
  return "affinity: {" + kind +
         ": {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {app: "
         "web}}, topologyKey: " +
         key + "}]}}";
}

std::string copies(int count, const std::string& limits, const With& with = {}) {
  std::string yaml;
  for (int i = 0; i < count; ++i) yaml += pod(fmt::format("p{}", i), limits, with);
  return yaml;
}

constexpr const char* kWeb = "labels: {app: web}";

TEST(Constraints, AHostPortIsHeldByOnePodOfANode) {
  const auto server = [](const std::string& name) {
    return "---\n{apiVersion: v1, kind: Pod, metadata: {name: " + name +
           "}, spec: {containers: [{name: c, image: i, ports: [{containerPort: 1, hostPort: "
           "80}]}]}}\n";
  };
  Stage stage;
  EXPECT_THAT(stage.apply(node("a", kGpuNode) + server("first") + server("second")),
              ElementsAre("first@a", "second@"));
  EXPECT_EQ(stage.explain("second"), "on 1 node, hostPort 80/TCP rules it out");
  EXPECT_THAT(stage.finish("first"), ElementsAre("second@a"));
}

TEST(Constraints, AntiAffinityHoldsBothWays) {
  Stage stage;
  EXPECT_THAT(stage.apply(nodeIn("a", "one") + nodeIn("b", "one") +
                          pod("shy", "", {toWeb("podAntiAffinity", kube::kZoneLabel)}) +
                          pod("web", "cpu: 1", {.metadata = kWeb})),
              Contains("web@"));
  EXPECT_THAT(stage.explain("web"), HasSubstr("another pod's podAntiAffinity"));
  EXPECT_THAT(stage.apply(nodeIn("c", "two")), ElementsAre("web@c"));
}

TEST(Constraints, APodWaitsForThePodThatItMustJoinEvenOnAnotherNode) {
  Stage stage;
  EXPECT_THAT(stage.apply(nodeIn("a", "one") + nodeIn("b", "two") + nodeIn("c", "two") +
                          pod("p", "cpu: 1", {toWeb("podAffinity", kube::kZoneLabel)})),
              ElementsAre("p@"));
  EXPECT_THAT(stage.apply(replica("web", "b", "cpu: 8")), ElementsAre("p@c"));
}

TEST(Constraints, TopologySpreadOverridesAScorerThatPacks) {
  Stage stage(kubeConfig("NodeResourcesFit", "scoringStrategy: {type: MostAllocated}"));
  const Stage::Lines lines = stage.apply(
      nodeIn("a", "one") + nodeIn("b", "two") + replica("full", "b", "cpu: 7") +
      copies(5, "cpu: 1",
             {"topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, "
              "whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]",
              kWeb}));
  EXPECT_THAT(lines, ElementsAre("p0@a", "p1@b", "p2@a", "p3@a", "p4@"));
}

TEST(Constraints, AVolumeHoldsItsPodToItsZone) {
  Stage stage;
  stage.apply(nodeIn("a", "one") +
              pod("p", "", {"volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"}) +
              "---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: "
              "{volumeName: disk}}\n"
              "---\n{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: "
              "{nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: "
              "topology.kubernetes.io/zone, operator: In, values: [two]}]}]}}}}\n");
  EXPECT_EQ(stage.explain("p"), "on 1 node, volume data: needs topology.kubernetes.io/zone=two");
  EXPECT_THAT(stage.apply(nodeIn("b", "two")), ElementsAre("p@b"));
}

std::string fourCardsOfFive(const std::string& name) {
  return node(name, "pods: 99, volcano.sh/gpu-number: 4, volcano.sh/gpu-memory: 20");
}

std::string deviceShare(const std::string& arguments) {
  return volcanoConfig("{name: deviceshare, arguments: {" + arguments + "}}");
}

TEST(Cards, APodNeedsRoomOnASingleCard) {
  Stage stage;
  stage.apply(fourCardsOfFive("n") + copies(5, "volcano.sh/gpu-memory: 3") +
              pod("small", "volcano.sh/gpu-memory: 2") + pod("large", "volcano.sh/gpu-memory: 6"));
  for (const auto& [name, card] :
       {std::pair("p0", "0"), {"p1", "1"}, {"p2", "2"}, {"p3", "3"}, {"p4", ""}, {"small", "0"}})
    EXPECT_EQ(stage[name].meta.annotations.get("volcano.sh/gpu-index"), card) << name;
  EXPECT_EQ(stage.explain("p4"),
            "on 1 node, too few cards have room: needs 1 card with 3 memory, the emptiest has 2");
  EXPECT_THAT(stage.explain("large"), HasSubstr("needs 6 on one card, a card has 5"));
  EXPECT_THAT(stage.finish("p2"), ElementsAre("p4@n"));
  EXPECT_EQ(stage["p4"].meta.annotations.get("volcano.sh/gpu-index"), "2");
}

TEST(Cards, TenPodsOfThreeNeedThreeNodesUnlessOnlySumsAreChecked) {
  const std::string cluster =
      fourCardsOfFive("a") + fourCardsOfFive("b") + copies(10, "volcano.sh/gpu-memory: 3");
  Stage byCard(deviceShare("deviceshare.GPUSharingEnable: true"));
  EXPECT_THAT(byCard.apply(cluster), Contains(EndsWith("@")).Times(2));
  EXPECT_THAT(byCard.apply(fourCardsOfFive("c")), UnorderedElementsAre("p8@c", "p9@c"));
  EXPECT_THAT(Stage(volcanoConfig("")).apply(cluster), Not(Contains(EndsWith("@"))));
}

TEST(Cards, FourPodsOfOneCardAndOneMemoryFitInEitherMode) {
  for (const std::string mode : {"GPUSharingEnable", "GPUNumberEnable"}) {
    EXPECT_THAT(Stage(deviceShare("deviceshare." + mode + ": true"))
                    .apply(fourCardsOfFive("n") +
                           copies(5, "volcano.sh/gpu-number: 1, volcano.sh/gpu-memory: 1")),
                ElementsAre("p0@n", "p1@n", "p2@n", "p3@n", "p4@"));
  }
}

TEST(Cards, CountingCardsNeedsOneThatIsIdle) {
  const std::string cluster = fourCardsOfFive("n") + copies(4, "volcano.sh/gpu-memory: 3") +
                              pod("last", "volcano.sh/gpu-number: 1, volcano.sh/gpu-memory: 1");
  EXPECT_THAT(Stage(deviceShare("deviceshare.GPUSharingEnable: true")).apply(cluster),
              Contains("last@n"));
  EXPECT_THAT(Stage(deviceShare("deviceshare.GPUNumberEnable: true")).apply(cluster),
              Contains("last@"));
}

TEST(Cards, TheSchedulePolicyOrdersVgpuCards) {
  const auto cardsUnder = [](const std::string& policy) {
    Stage stage(deviceShare("deviceshare.VGPUEnable: true, deviceshare.SchedulePolicy: " + policy));
    stage.apply(
        node("n", "pods: 9, volcano.sh/vgpu-memory: 20",
             {.metadata = "annotations: {volcano.sh/node-vgpu-register: "
                          "'a,9,10,NVIDIA-T4,true,hami-core:b,9,10,NVIDIA-T4,true,hami-core:'}"}) +
        copies(3, "volcano.sh/vgpu-memory: 4"));
    std::string cards;
    for (const auto& [name, pod] : stage.pods())
      cards += pod->meta.annotations.get("volcano.sh/vgpu-ids-new").substr(0, 1);
    return cards;
  };
  EXPECT_EQ(cardsUnder("binpack"), "aab");
  EXPECT_EQ(cardsUnder("spread"), "aba");
  EXPECT_EQ(cardsUnder("''"), "bba");
}

}  // namespace
}  // namespace gpuscale::test
