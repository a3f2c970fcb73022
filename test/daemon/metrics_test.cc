// The DCGM collector, on the nodes that the provider, the operator and `nodes create` make.

#include <set>
#include <sstream>

#include <fmt/format.h>

#include "daemon/term.h"
#include "kwok/clock/virtual_clock.h"
#include "kwok/cluster/memory_cluster.h"
#include "kwok/kubelet/pod_runner.h"
#include "kwok/loose_nodes.h"
#include "kwok/metrics/dcgm_format.h"
#include "kwok/operator/gpu_operator.h"
#include "provider/primer.h"
#include "provider/provider.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using kwok::Reading;
using testing::Each;

class Dcgm : public testing::Test {
 protected:
  /// One group `g`, with the node g-0.
  void start(const std::string& fields) {
    provider.emplace(
        clock, cluster,
        groupsOf("[{name: g, minSize: 1, maxSize: 1, resources: {cpu: 8, memory: 8Gi}, " + fields +
                 "}]"),
        provider::ProviderOptions{.uuids = gpu::NodeDevices::Uuids::kUnique});
    collector.emplace(clock, cluster, daemon::dcgmOptionsFor(provider->groups()), warnings);
    provider->start(kwok::ignoreStatus);
    clock.runFor(1s);
  }

  void create(const std::string& yaml) {
    for (const auto& object : objectsOf(yaml)) cluster.create(object, kwok::ignoreReply);
    clock.runFor(1s);
  }

  void run(const std::string& name, const std::string& limits, const std::string& range = "",
           const std::string& nodeName = "g-0") {
    create(pod(
        name, limits,
        {"nodeName: " + nodeName,
         range.empty() ? "" : "annotations: {run.ai/simulated-gpu-utilization: '" + range + "'}"}));
  }

  void allocate(const std::string& claim, const std::string& device,
                const std::string& request = "r") {
    create(fmt::format(R"(
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {{name: {0}}}
spec: {{devices: {{requests: [{{name: {2}, exactly: {{deviceClassName: any}}}}]}}}}
status: {{allocation: {{devices: {{results: [
  {{request: {2}, driver: gpu.nvidia.com, pool: g-0, device: {1}}}]}}}}}})",
                       claim, device, request));
  }

  void runWithClaim(const std::string& name, const std::string& claim) {
    create(fmt::format(R"(
apiVersion: v1
kind: Pod
metadata: {{name: {}}}
spec:
  nodeName: g-0
  resourceClaims: [{{name: c, resourceClaimName: {}}}]
  containers: [{{name: aside}}, {{name: main, resources: {{claims: [{{name: c}}]}}}}])",
                       name, claim));
  }

  void remove(const std::string& name) {
    cluster.remove(*cluster.cached(kube::Kind::kPod, {"default", name}),
                   kwok::Cluster::Grace::kNone, kwok::ignoreStatus);
    clock.runFor({});
  }

  std::vector<Reading> read() { return collector ? collector->read() : std::vector<Reading>(); }

  /// Each as "card[/profile#id][ pod/container=utilization]".
  std::vector<std::string> series() {
    std::vector<std::string> all;
    for (const Reading& one : read()) {
      std::string& text = all.emplace_back(std::to_string(one.unit.card));
      if (!one.unit.profile.empty()) {
        text += fmt::format("/{}#{}", one.unit.profile, one.unit.instanceId);
      }
      if (one.pod.name.empty()) continue;
      text += fmt::format(" {}/{}={}", one.pod.name, one.container, one.utilization);
    }
    return all;
  }

  kwok::VirtualClock clock;
  kwok::MemoryCluster cluster{clock};
  kwok::PodRunner runner{clock, cluster, {}};
  Warnings warnings;
  std::optional<provider::Provider> provider;
  std::optional<kwok::DcgmCollector> collector;
};

TEST_F(Dcgm, ACardThatHasFailedHasNoSeries) {
  start("gpu: {model: T4, count: 3}, faults: [{kind: gpuFailure, for: 1m}]");
  EXPECT_THAT(series(), ElementsAre("0", "1"));
  clock.runFor(1min);
  EXPECT_THAT(series(), ElementsAre("0", "1", "2"));
}

TEST_F(Dcgm, APodKeepsItsCardWhileOthersComeAndGo) {
  start("gpu: {model: T4, count: 4}");
  run("a", kOneGpu);
  run("b", "nvidia.com/gpu: 2", "40");
  run("cpu", "cpu: 1");
  EXPECT_THAT(series(), ElementsAre("0 a/main=100", "1 b/main=40", "2 b/main=40", "3"));
  EXPECT_EQ(read().at(0).usedMib, 15360);
  EXPECT_EQ(read().at(0).freeMib, 0);
  EXPECT_EQ(read().at(3).freeMib, 15360);
  remove("a");
  EXPECT_THAT(series(), ElementsAre("0", "1 b/main=40", "2 b/main=40", "3"));
  create(pod("job", "nvidia.com/gpu: 2", {"nodeName: g-0", "annotations: {gpuscale/run-for: 1m}"}));
  EXPECT_THAT(series(),
              ElementsAre("0 job/main=100", "1 b/main=40", "2 b/main=40", "3 job/main=100"));
  clock.runFor(1min);
  EXPECT_THAT(series(), ElementsAre("0", "1 b/main=40", "2 b/main=40", "3"));
}

TEST_F(Dcgm, AVgpuUsesItsOwnMemoryAndCoresOfTheCardThatVolcanoHasNoted) {
  start("gpu: {model: T4, count: 2, expose: volcano-vgpu}");
  const std::string noted =
      "annotations: {volcano.sh/vgpu-ids-new: '" + gpu::cardUuid("g-0", 1) + ",NVIDIA,0,0:;'}";
  create(pod("a", "volcano.sh/vgpu-memory: 3000, volcano.sh/vgpu-cores: 30",
             {"nodeName: g-0", noted}));
  create(pod("b", "volcano.sh/vgpu-memory: 1000", {"nodeName: g-0", noted}));
  EXPECT_THAT(series(), ElementsAre("0", "1 a/main=30", "1 b/main=100"));
  EXPECT_EQ(read().at(1).usedMib, 3000);
  EXPECT_EQ(read().at(1).freeMib, 11360);
}

TEST_F(Dcgm, APodThatVolcanoHasNotPlacedKeepsTheCardThatWasEmptiest) {
  start("gpu: {model: T4, count: 3, expose: volcano}");
  run("a", "volcano.sh/gpu-number: 1");
  run("b", "volcano.sh/gpu-memory: 1024");
  EXPECT_THAT(series(), ElementsAre("0 a/main=100", "1 b/main=100", "2"));
  EXPECT_EQ(read().at(0).usedMib, 15360);
  EXPECT_EQ(read().at(1).usedMib, 1024);
  remove("a");
  EXPECT_THAT(series(), ElementsAre("0", "1 b/main=100", "2"));
}

TEST_F(Dcgm, ARangeIsDrawnFromAnewEveryTenSeconds) {
  start("gpu: {model: T4, count: 1}");
  run("a", kOneGpu, "10-30");
  std::set<std::int64_t> seen;
  for (int i = 0; i < 300; ++i) {
    const std::int64_t value = read().at(0).utilization;
    seen.insert(value);
    clock.runFor(1s);
    EXPECT_EQ(read().at(0).utilization, value);
    clock.runFor(9s);
  }
  EXPECT_THAT(seen, AllOf(SizeIs(21), Each(AllOf(testing::Ge(10), testing::Le(30)))));
}

TEST_F(Dcgm, ABadRangeIsNamedOnceAndReadsFull) {
  start("gpu: {model: T4, count: 4}");
  int number = 0;
  for (const char* range : {"30-10", "50-200", "-5", "lots"}) {
    run(fmt::format("p{}", number++), kOneGpu, range);
    EXPECT_EQ(read().at(number - 1).utilization, 100) << range;
  }
  EXPECT_THAT(warnings.all(), AllOf(SizeIs(4), Contains(HasSubstr("pod default/p3: run.ai/"))));
}

TEST_F(Dcgm, EachPodOnATimeSlicedCardHasItsOwnSeries) {
  start("gpu: {model: T4, count: 2, timeSlices: 4}");
  run("a", "nvidia.com/gpu: 3", "10");
  run("b", kOneGpu, "20");
  EXPECT_THAT(series(), ElementsAre("0 a/main=10", "1 a/main=10", "1 b/main=20"));
  EXPECT_EQ(read().at(0).usedMib, 15360 / 2);
  EXPECT_EQ(read().at(2).usedMib, 15360 / 4);
  EXPECT_EQ(read().at(2).freeMib, 15360 / 2);
}

TEST_F(Dcgm, MixedInstancesAreOnTheirCards) {
  start("gpu: {model: A100-40GB, count: 2, mig: {profiles: {1g.5gb: 2, 3g.20gb: 1}}}");
  run("a", "nvidia.com/mig-3g.20gb: 1");
  EXPECT_THAT(series(), ElementsAre("0/3g.20gb#1 a/main=100", "0/1g.5gb#7", "0/1g.5gb#8",
                                    "1/3g.20gb#1", "1/1g.5gb#7", "1/1g.5gb#8"));
  EXPECT_EQ(read().at(0).usedMib, 19968);
  EXPECT_EQ(read().at(5).unit.uuid, gpu::cardUuid("g-0", 1));
}

TEST_F(Dcgm, SingleInstancesThatWouldFitOneCardAreStillOnTwo) {
  start("gpu: {model: A30, count: 2, mig: {strategy: single, profiles: {1g.6gb: 1}}}");
  run("a", kOneGpu);
  EXPECT_THAT(series(), ElementsAre("0/1g.6gb#7 a/main=100", "1/1g.6gb#7"));
}

TEST_F(Dcgm, ClaimsSayWhoHoldsADraCard) {
  start("gpu: {model: L4, count: 3, expose: dra}");
  allocate("shared", "gpu-2");
  runWithClaim("a", "shared");
  runWithClaim("b", "shared");
  allocate("made", "gpu-1", "container-0-request-0");
  create(pod("c", kOneGpu, {"nodeName: g-0"}) +
         "status: {extendedResourceClaimStatus: {resourceClaimName: made}}");
  EXPECT_THAT(series(), ElementsAre("0", "1 c/main=100", "2 a/main=100", "2 b/main=100"));
  EXPECT_EQ(read().at(0).unit.uuid, gpu::cardUuid("g-0", 0));
  EXPECT_EQ(read().at(0).unit.driverVersion, "580.105.08");
}

TEST_F(Dcgm, StaticDraInstancesAreAlwaysThere) {
  start("gpu: {model: A100-40GB, count: 1, expose: dra, mig: {profiles: {3g.20gb: 2}}}");
  allocate("c", "gpu-0-mig-3g20gb-9-4");
  runWithClaim("a", "c");
  EXPECT_THAT(series(), ElementsAre("0/3g.20gb#1", "0/3g.20gb#2 a/main=100"));
}

TEST_F(Dcgm, ADynamicInstanceIsThereWhileItIsHeld) {
  start("gpu: {model: H100-80GB, count: 3, expose: dra, mig: {strategy: dynamic}}");
  allocate("part", "gpu-1-mig-2g20gb-14-2");
  allocate("whole", "gpu-2");
  runWithClaim("a", "part");
  runWithClaim("b", "whole");
  EXPECT_THAT(series(), ElementsAre("0", "1/2g.20gb#4 a/main=100", "2 b/main=100"));
  remove("a");
  EXPECT_THAT(series(), ElementsAre("0", "1", "2 b/main=100"));
}

TEST_F(Dcgm, ADumpedNodeIsReadFromItsLabels) {
  TempDir files;
  start("template: " +
        files.write(
            "node.yaml",
            node("n", "nvidia.com/gpu: 1, nvidia.com/mig-3g.40gb: 2",
                 {.metadata = "labels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3, "
                              "nvidia.com/gpu.count: '2', nvidia.com/mig.strategy: mixed}"})));
  EXPECT_THAT(series(), ElementsAre("0", "1/3g.40gb#1", "1/3g.40gb#2"));
  EXPECT_EQ(read().at(0).unit.product, "NVIDIA H100 80GB HBM3");
  EXPECT_EQ(read().at(1).freeMib, 40320);
}

TEST_F(Dcgm, LooseAndOperatorNodesCountButRealAndPrimingNodesDoNot) {
  kwok::GpuOperator gpuOperator(clock, cluster, "gpu-operator", [](const auto&) {});
  start("");
  gpuOperator.start();
  const kube::Node hardware = kwok::parseHardware("1", "1Gi", {"nvidia.com/gpu=1"}, warnings);
  createLooseNodes(clock, cluster, {.namePrefix = "loose", .hardware = hardware},
                   [](const auto&, const auto&) {});
  const auto primer = kwok::makeFakeNode(hardware, "g-primer", "gpuscale://g/g-primer", {}, {});
  primer->taints.push_back({.key = provider::kPrimingTaint, .effect = kube::kNoSchedule});
  cluster.create(primer, kwok::ignoreReply);
  create(
      node("real", kGpuNode) +
      node("opted", "amd.com/gpu: 4", {.metadata = "labels: {run.ai/simulated-gpu-node-pool: a}"}));
  run("starting", kOneGpu, "", "opted");
  EXPECT_THAT(series(), ElementsAre("0", "0 starting/main=0", "1"));
  EXPECT_EQ(read().at(0).node, "loose-0");
  EXPECT_EQ(read().at(2).unit.product, "Tesla K80");
  EXPECT_EQ(read().at(2).freeMib, 11441);
}

TEST(DcgmFormat, HasTheExportersLabelsAndKeepsTextAsText) {
  const kwok::Unit unit{1, "GPU-1", "0000:20:00.0", "X\"} 1\n\\", "580.105.08", "1g.5gb", 7};
  const std::vector<Reading> readings = {{"n", unit, {"ns", "p"}, "c", 25, 100, 200}};
  std::ostringstream out;
  writeDcgmMetrics(readings, out);
  const std::string labels =
      R"({gpu="1",UUID="GPU-1",pci_bus_id="00000000:20:00.0",device="nvidia1",)"
      R"(modelName="X\"} 1\n\\",GPU_I_PROFILE="1g.5gb",GPU_I_ID="7",Hostname="n",hostname="n",)"
      R"(DCGM_FI_DRIVER_VERSION="580.105.08",container="c",namespace="ns",pod="p"} )";
  EXPECT_THAT(out.str(), AllOf(HasSubstr("gauge\nDCGM_FI_DEV_GPU_UTIL" + labels + "25\n"),
                               HasSubstr("\nDCGM_FI_DEV_FB_USED" + labels + "100\n"),
                               HasSubstr("\nDCGM_FI_DEV_FB_FREE" + labels + "200\n"),
                               HasSubstr("\nDCGM_FI_PROF_GR_ENGINE_ACTIVE" + labels + "0.25\n")));
}

}  // namespace
}  // namespace gpuscale::test
