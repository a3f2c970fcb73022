#include "scheduler/scoring/contest.h"
#include "test/scheduler/stage.h"

namespace gpuscale::test {
namespace {

using testing::DoubleNear;

/// The total score of each node of `yaml` for its last pod.
scheduler::Scores scoresOf(const std::string& config, const std::string& yaml) {
  Warnings warnings;
  const scheduler::Profile profile = profileOf(config, warnings);
  estimator::Snapshot snapshot;
  std::vector<estimator::NodeId> nodes;
  const kube::Manifests objects = objectsOf(yaml);
  for (const auto& object : objects) {
    if (object->kind == kube::Kind::kNode) {
      nodes.push_back(snapshot.updateNode(nullptr, kube::as<kube::Node>(object)));
    } else {
      snapshot.updatePod(nullptr, kube::as<kube::Pod>(object));
    }
  }
  const kube::PodPtr last = kube::as<kube::Pod>(objects.back());
  return scheduler::Contest{
      *last, *snapshot.shapeOf(*last), nodes, snapshot, snapshot.shapes().resources(), profile, {}}
      .totals();
}

auto near(double first, double second) {
  return ElementsAre(DoubleNear(first, 0.005), DoubleNear(second, 0.005));
}

/// X has a quarter of its cpu and memory and half its GPUs in use, and Y is empty.
std::string xAndY(const std::string& annotations = "") {
  const std::string size = "cpu: 64, memory: 256Gi, pods: 110, nvidia.com/gpu: 8";
  return node("x", size) + replica("old", "x", "cpu: 16, memory: 64Gi, nvidia.com/gpu: 4") +
         node("y", size) +
         pod("p", "cpu: 4, memory: 16Gi, nvidia.com/gpu: 2",
             {.metadata = "annotations: {" + annotations + "}"});
}

std::string strategyFit(const std::string& arguments) {
  return volcanoConfig("{name: resource-strategy-fit, arguments: {" + arguments + "}}");
}

constexpr const char* kPackGpusSpreadCpu =
    "resources: {nvidia.com/gpu: {type: MostAllocated, weight: 2}, cpu: {type: LeastAllocated, "
    "weight: 1}}";

TEST(KubeScoring, TheDefaultsLookAtCpuAndMemory) {
  const std::string cluster = node("n", "cpu: 4, memory: 10000") + pod("p", "cpu: 3, memory: 5000");
  EXPECT_THAT(scoresOf(kubeConfig("NodeResourcesFit"), cluster), ElementsAre(37));  // (25 + 50) / 2
  // 100 * (1 - (0.75 - 0.5) / 2)
  EXPECT_THAT(scoresOf(kubeConfig("NodeResourcesBalancedAllocation"), cluster), ElementsAre(87));
  EXPECT_THAT(scoresOf("kind: KubeSchedulerConfiguration", cluster), ElementsAre(37 + 87 + 300));
}

TEST(KubeScoring, AnExtendedResourceCountsOnlyForAPodThatAsksForIt) {
  const std::string config = kubeConfig(
      "NodeResourcesFit",
      "scoringStrategy: {type: MostAllocated, resources: [{name: cpu}, {name: nvidia.com/gpu, "
      "weight: 3}]}");
  EXPECT_THAT(scoresOf(config, xAndY()),
              ElementsAre(64, 20));  // (31 + 3 * 75) / 4, (6 + 3 * 25) / 4
  EXPECT_THAT(scoresOf(config, xAndY() + pod("cpu-only", "cpu: 4")), ElementsAre(31, 6));
}

TEST(KubeScoring, RequestedToCapacityRatioFollowsItsShape) {
  const std::string config = kubeConfig(
      "NodeResourcesFit",
      "scoringStrategy: {type: RequestedToCapacityRatio, resources: [{name: intel.com/foo, weight: "
      "5}, {name: memory, weight: 1}, {name: cpu, weight: 3}], requestedToCapacityRatio: {shape: "
      "[{utilization: 0, score: 0}, {utilization: 100, score: 10}]}}");
  EXPECT_THAT(scoresOf(config, node("a", "cpu: 8, memory: 1Gi, intel.com/foo: 4") +
                                   replica("on-a", "a", "cpu: 1, memory: 256Mi, intel.com/foo: 1") +
                                   node("b", "cpu: 8, memory: 1Gi, intel.com/foo: 8") +
                                   replica("on-b", "b", "cpu: 6, memory: 512Mi, intel.com/foo: 2") +
                                   pod("p", "cpu: 2, memory: 256Mi, intel.com/foo: 2")),
              ElementsAre(60, 69));  // (5 * 75 + 50 + 3 * 37) / 9, (5 * 50 + 75 + 3 * 100) / 9
}

TEST(KubeScoring, ThreeResourcesAreBalancedByTheirStandardDeviation) {
  // The shares are 5/16, 5/16 and 3/4 on X, and 1/16, 1/16 and 1/4 on Y.
  EXPECT_THAT(
      scoresOf(kubeConfig("NodeResourcesBalancedAllocation",
                          "resources: [{name: cpu}, {name: memory}, {name: nvidia.com/gpu}]"),
               xAndY()),
      ElementsAre(79, 91));
}

TEST(KoordinatorScoring, FitPlusRoundsEachStepDown) {
  const std::string config = kubeConfig("NodeResourcesFitPlus", kPackGpusSpreadCpu);
  EXPECT_THAT(scoresOf(config, xAndY()), ElementsAre(72, 47));
  EXPECT_THAT(scoresOf(config, xAndY() + pod("other", "memory: 1Gi")), ElementsAre(100, 100));
}

TEST(KoordinatorScoring, AScarceResourceRepelsOnlyPodsThatDoNotAskForIt) {
  const std::string config = kubeConfig("ScarceResourceAvoidance", "resources: [nvidia.com/gpu]");
  const std::string nodes = node("plain", "cpu: 8, memory: 8Gi, pods: 9") + node("gpu", kGpuNode);
  EXPECT_THAT(scoresOf(config, nodes + pod("p", "cpu: 1")), ElementsAre(100, 50));
  EXPECT_THAT(scoresOf(config, nodes + pod("p", kOneGpu)), ElementsAre(100, 100));
}

TEST(VolcanoScoring, StrategyFitPacksGpusAndSpreadsCpu) {
  EXPECT_THAT(scoresOf(strategyFit(kPackGpusSpreadCpu), xAndY()), near(729.17, 479.17));
  EXPECT_THAT(scoresOf(strategyFit(""), xAndY()), near(687.5, 937.5));
}

TEST(VolcanoScoring, AnExactNameBeatsTheLongestWildcard) {
  const std::string wildcards =
      "resources: {'nvidia.*': {type: LeastAllocated}, 'nvidia.com/*': {type: MostAllocated}, '*': "
      "{}";
  EXPECT_THAT(scoresOf(strategyFit(wildcards + "}"), xAndY()), near(750, 250));
  EXPECT_THAT(scoresOf(strategyFit(wildcards + ", nvidia.com/gpu: {}}"), xAndY()), near(250, 750));
}

TEST(VolcanoScoring, APodCanBringItsOwnStrategy) {
  const std::string config = strategyFit(kPackGpusSpreadCpu);
  const std::string type = "volcano.sh/resource-strategy-scoring-type: MostAllocated";
  const std::string weights = type + ", volcano.sh/resource-strategy-weight: ";
  EXPECT_THAT(scoresOf(config, xAndY(weights + R"('{"cpu": 2}')")), near(312.5, 62.5));
  EXPECT_THAT(scoresOf(config, xAndY(weights + R"('{"cpu": ')")), near(0, 0));
  EXPECT_THAT(scoresOf(config, xAndY(type)), near(0, 0));
}

TEST(VolcanoScoring, BinpackCountsGpusOnlyIfTheyAreListed) {
  EXPECT_THAT(scoresOf(volcanoConfig("{name: binpack, arguments: {binpack.weight: 10, "
                                     "binpack.resources: nvidia.com/gpu, "
                                     "binpack.resources.nvidia.com/gpu: 2}}"),
                       xAndY()),
              near(531.25, 156.25));
  EXPECT_THAT(scoresOf(volcanoConfig("{name: binpack}"), xAndY()), near(31.25, 6.25));
  EXPECT_THAT(scoresOf(volcanoConfig("{name: binpack, enableNodeOrder: false}"), xAndY()),
              near(0, 0));
}

TEST(VolcanoScoring, SraWeighsTheScarceResourcesThatANodeHas) {
  const std::string config = strategyFit(
      "resourceStrategyFitWeight: 0, sra: {enable: true, resources: 'x.com/t4, x.com/a10', weight: "
      "10, resourceWeight: {x.com/t4: 1, x.com/a10: 3}}");
  const std::string base = "cpu: 8, pods: 9";
  const std::string nodes = node("plain", base) + node("t4", base + ", x.com/t4: 1") +
                            node("a10", base + ", x.com/a10: 1") +
                            node("both", base + ", x.com/t4: 1, x.com/a10: 1");
  EXPECT_THAT(scoresOf(config, nodes + pod("p", "cpu: 1")), ElementsAre(1000, 750, 250, 0));
  EXPECT_THAT(scoresOf(config, nodes + pod("p", "x.com/t4: 1")), ElementsAre(0, 750, 0, 0));
}

TEST(VolcanoScoring, ProportionalKeepsCpuAndDecimalGigabytesForIdleGpus) {
  const auto whyNot = [](const std::string& limits) {
    Stage stage(
        strategyFit("proportional: {enable: true, resources: nvidia.com/gpu, resourceProportion: "
                    "{nvidia.com/gpu.cpu: 4, nvidia.com/gpu.memory: 8}}"));
    stage.apply(node("n", "cpu: 20, memory: 32Gi, pods: 9, nvidia.com/gpu: 3") + pod("p", limits));
    return stage["p"].isBound() ? "" : stage.explain("p");
  };
  EXPECT_EQ(whyNot("cpu: 8, memory: 9.5Gi"), "");
  EXPECT_EQ(
      whyNot("cpu: 8, memory: 10Gi"),
      "on 1 node, proportional: 4 cpu and 8G of memory are kept for each idle nvidia.com/gpu");
  EXPECT_THAT(whyNot("cpu: 9, memory: 1Gi"), HasSubstr("proportional"));
  EXPECT_EQ(whyNot("cpu: 20, nvidia.com/gpu: 1"), "");
}

TEST(VolcanoScoring, DeviceShareScoresHowFullTheCardWouldBe) {
  const auto vgpuNode = [](const std::string& name) {
    return node(name, "pods: 9, volcano.sh/vgpu-memory: 1000",
                {.metadata = "annotations: {volcano.sh/node-vgpu-register: "
                             "'GPU-a,10,1000,NVIDIA-T4,true,hami-core:'}"});
  };
  const std::string cluster = vgpuNode("a") + replica("old", "a", "volcano.sh/vgpu-memory: 500") +
                              vgpuNode("b") + pod("p", "volcano.sh/vgpu-memory: 200");
  const auto withPolicy = [](const std::string& policy) {
    return volcanoConfig(
        "{name: deviceshare, arguments: {deviceshare.VGPUEnable: true, deviceshare.ScheduleWeight: "
        "2, deviceshare.SchedulePolicy: " +
        policy + "}}");
  };
  EXPECT_THAT(scoresOf(withPolicy("binpack"), cluster), near(140, 40));
  EXPECT_THAT(scoresOf(withPolicy("spread"), cluster), near(0, 0));
}

}  // namespace
}  // namespace gpuscale::test
