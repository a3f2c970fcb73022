// fake-gpu-operator's ConfigMaps, as nodes come to show them.

#include "test/kwok/operator_fixture.h"

namespace gpuscale::test {
namespace {

using Topology = OperatorFixture;

std::string defaultPool(const std::string& fields) {
  return "nodePools:\n  default:\n    {" + fields + "}";
}

TEST_F(Topology, TheOldestFormatIsForEveryNodeThatOptsIn) {
  addNode("old", kOldLabels);
  addNode("new", "run.ai/simulated-gpu-node-pool: any");
  addNode("listed", kOldLabels);
  put("topology", R"(
config:
  node-autofill: {gpu-count: 16, gpu-memory: 16000, gpu-product: Tesla-V100}
mig-strategy: none
nodes: {listed: {gpu-count: 1}})");
  EXPECT_EQ(offers("old"), "gpu=16");
  EXPECT_EQ(offers("new"), "gpu=16");
  EXPECT_EQ(offers("listed"), "gpu=1");
  EXPECT_EQ(label("old", "gpu.memory"), "16000");
  EXPECT_EQ(label("old", "gpu.family"), "volta");
  EXPECT_EQ(label("old", "mig.strategy"), "none");
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Topology, PoolsAreChosenByTheLabelThatItNames) {
  addNode("former", kInDefaultPool);
  put("topology", R"(
nodePoolLabelKey: pool
nodePools:
  default: {gpuProduct: Tesla-T4, gpuCount: 1}
  odd: {gpuProduct: 'Foo "X1" (rev 2)', gpuCount: 3, gpuMemory: 99,
        otherDevices: [{name: rdma/hca, count: 5}]})");
  addNode("odd", "pool: odd");
  addNode("old", kOldLabels);
  addNode("lost", "pool: typo");
  EXPECT_EQ(offers("former"), "");
  EXPECT_EQ(offers("odd"), "gpu=3 hca=5");
  EXPECT_EQ(label("odd", "gpu.product"), "Foo--X1---rev-2");
  EXPECT_EQ(label("old", "gpu.memory"), "15360");
  EXPECT_EQ(offers("lost"), "");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("the topology has no pool \"typo\"")));
}

TEST_F(Topology, ProfilesAreBuiltInUnlessAConfigMapHasThem) {
  addNode("n", kInDefaultPool);
  put("topology", defaultPool("gpu: {backend: fake, profile: h100}, resources: [{rdma/hca: 2}]"));
  EXPECT_EQ(offers("n"), "gpu=8 hca=2");
  EXPECT_EQ(label("n", "gpu.product"), "NVIDIA-H100-80GB-HBM3");
  EXPECT_EQ(label("n", "gpu.memory"), "81920");
  EXPECT_EQ(label("n", "cuda.driver-version.minor"), "163");

  put("gpu-profile-h100",
      "{device_defaults: {name: NVIDIA L4, memory: {total_bytes: 2147483648}}, devices: [{}, {}]}",
      "profile.yaml");
  EXPECT_EQ(offers("n"), "gpu=2 hca=2");
  EXPECT_EQ(label("n", "gpu.memory"), "2048");

  put("topology", defaultPool("gpu: {profile: h100, overrides: {device_count: 3, device_defaults: "
                              "{memory: {total_bytes: 4.294967296e+09}}}}"));
  EXPECT_EQ(offers("n"), "gpu=3");
  EXPECT_EQ(label("n", "gpu.memory"), "4096");
  EXPECT_EQ(label("n", "gpu.family"), "ada-lovelace");
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Topology, ANodesOwnConfigMapCountsUnderBothNames) {
  addNode("n", kInDefaultPool);
  addNode("out", "");
  put("topology-out", "gpuCount: 4");
  put("topology-n", "gpuCount: 9", "topology.yml", "elsewhere");
  EXPECT_EQ(offers("out"), "");
  EXPECT_EQ(offers("n"), "gpu=2");

  put("topology-n", "{gpuProduct: NVIDIA-L4, gpuMemory: 100, gpus: [{id: " + gpu::cardUuid("n", 0) +
                        ", status: {allocatedBy: {pod: ''}}}]}");
  EXPECT_EQ(offers("n"), "gpu=1");
  EXPECT_EQ(label("n", "gpu.memory"), "100");
  EXPECT_THAT(warnings, IsEmpty());

  put("n-topology", "{gpu-product: Tesla-T4, mig-strategy: single, gpus: [{}, {}, {}]}");
  EXPECT_EQ(offers("n"), "gpu=3");
  EXPECT_EQ(label("n", "mig.strategy"), "single");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("gpu-operator/topology-n is ignored")));
  removeMap("n-topology");
  EXPECT_EQ(offers("n"), "gpu=1");
  removeMap("topology-n");
  EXPECT_EQ(offers("n"), "gpu=2");
}

TEST_F(Topology, ABadEditIsNamedAndChangesNothing) {
  addNode("n", kInDefaultPool);
  put("topology", defaultPool("gpuCount: 4"));
  const kube::NodePtr good = nodeNamed("n");
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {defaultPool("gpuCount: -1"), "topology: topology.yml:3: nodePools.default.gpuCount:"},
           {defaultPool("gpu: {profile: a10}"), "did you mean \"a100\""},
           {defaultPool("resources: [{cpu: 1}]"), "expected a resource such as"},
           {"{nodePools: {}, migStrategy: mixd}", "did you mean \"mixed\""},
           {"nodePool: {}", "expected nodePools"},
           {"nodePools: [", "topology.yml:"},
           {"", "topology.yml"}}) {
    put("topology", text);
    EXPECT_EQ(nodeNamed("n"), good) << text;
    ASSERT_THAT(warnings, Not(IsEmpty())) << text;
    EXPECT_THAT(warnings.back(), AllOf(HasSubstr(message), HasSubstr("last good version")));
    warnings.clear();
  }
  addNode("later", kInDefaultPool);
  EXPECT_EQ(offers("later"), "gpu=4");
  restart();
  EXPECT_EQ(nodeNamed("n"), good);
  removeMap("topology");
  EXPECT_EQ(offers("n"), "gpu=2");
}

TEST_F(Topology, ABadOverrideKeepsNoNodeFromOptingOut) {
  addNode("n", kInDefaultPool);
  put("topology-n", "gpuCount: 5");
  put("topology-n", "gpuCount: five");
  restart();
  EXPECT_EQ(offers("n"), "gpu=5");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("last good version"), HasSubstr("stay as they are")));
  relabel("n", kPoolLabel, "");
  EXPECT_EQ(offers("n"), "");
}

TEST_F(Topology, WhatHasNoEffectIsNamed) {
  put("topology", defaultPool("gpuMemroy: 1, numa: {zones: 2}, gpu: {backend: mock, profile: t4, "
                              "overrides: {nvlink: {}, device_defaults: {fan: 1}}}"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("did you mean \"gpuMemory\""),
                                    HasSubstr("numa is not"), HasSubstr("backend mock"),
                                    HasSubstr("ignored: nvlink, device_defaults.fan")));
}

}  // namespace
}  // namespace gpuscale::test
