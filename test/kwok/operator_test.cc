// Who gets fake GPUs, how they are cut, and how they are taken back.

#include "test/kwok/operator_fixture.h"

namespace gpuscale::test {
namespace {

using Operator = OperatorFixture;

constexpr const char* kMigConfig = "nvidia.com/mig.config";

std::string twoA100s(const std::string& strategy) {
  return "{migStrategy: " + strategy +
         ", nodePools: {default: {gpuProduct: NVIDIA-A100-SXM4-40GB, gpuCount: 2}}}";
}

void expectAlike(const kube::Node& actual, const kube::Node& expected) {
  EXPECT_EQ(actual.meta.labels.entries(), expected.meta.labels.entries());
  EXPECT_EQ(actual.meta.annotations.entries(), expected.meta.annotations.entries());
  EXPECT_EQ(actual.capacity, expected.capacity);
  EXPECT_EQ(actual.allocatable, expected.allocatable);
}

TEST_F(Operator, OnlyNodesThatOptInGetTheDefault) {
  addNode("new", kInDefaultPool);
  addNode("old", kOldLabels);
  for (const char* name : {"new", "old"}) {
    EXPECT_EQ(offers(name), "gpu=2");
    EXPECT_EQ(label(name, "gpu.product"), "Tesla-K80");
    EXPECT_EQ(label(name, "gpu.memory"), "11441");
    EXPECT_EQ(label(name, "gpu.family"), "kepler");
    EXPECT_EQ(label(name, "mig.strategy"), "mixed");
  }
  const Time before = clock.now();
  addNode("plain", "");
  addNode("half", "nvidia.com/gpu.deploy.device-plugin: 'true'");
  const kube::NodePtr given = nodeNamed("new");
  clock.runFor(1h);
  restart();
  EXPECT_EQ(cluster.lastChange(), before);
  EXPECT_EQ(nodeNamed("new"), given);
  for (const char* name : {"plain", "half"}) {
    EXPECT_EQ(offers(name), "");
    EXPECT_TRUE(nodeNamed(name)->meta.annotations.empty());
  }
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Operator, WhatWasReplacedReturnsAlsoAfterARestart) {
  addNode("n", "team: a, nvidia.com/gpu.product: Real", "cpu: 8, nvidia.com/gpu: 1, a.io/nic: 3");
  const kube::NodePtr original = nodeNamed("n");
  relabel("n", kPoolLabel, "default");
  EXPECT_EQ(offers("n"), "nic=3 gpu=2");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("node n: its own GPUs are replaced")));
  put("topology", twoA100s("mixed"));
  put("n-topology", "otherDevices: [{name: a.io/nic, count: 9}]");
  relabel("n", kMigConfig, "all-7g.40gb");
  EXPECT_EQ(offers("n"), "nic=9 gpu=0 mig-7g.40gb=2");

  gpuOperator.reset();
  relabel("n", kPoolLabel, "");
  relabel("n", kMigConfig, "");
  EXPECT_EQ(offers("n"), "nic=9 gpu=0 mig-7g.40gb=2");
  restart();
  expectAlike(*nodeNamed("n"), *original);
}

TEST_F(Operator, TheDaemonMayDieBetweenAnyTwoWrites) {
  const auto original = parse<kube::Node>(node("n", "cpu: 8, nvidia.com/gpu: 1"));
  const kwok::Grant first{{{"a", "1"}}, {{"nvidia.com/gpu", kube::Quantity(2)}}};
  const kwok::Grant second{{{"b", "2"}}, {{"nvidia.com/mig-1g.5gb", kube::Quantity(7)}}};
  // As an API server does, each write takes one part alone.
  const auto advance = [](kube::Node& node, const kwok::Grant& grant, int writes) {
    for (; writes > 0; --writes) {
      const auto write = nextWrite(node, kwok::Ledger::of(node), grant);
      if (!write) return;
      if (write->part == kwok::Cluster::Part::kStatus) {
        node.capacity = write->after->capacity;
        node.allocatable = write->after->allocatable;
      } else {
        node.meta = write->after->meta;
      }
    }
  };
  for (int writes = 0; writes < 16; ++writes) {
    kube::Node changed = *original;
    advance(changed, first, writes / 4);
    advance(changed, second, writes % 4);
    advance(changed, {}, 2);
    expectAlike(changed, *original);
  }
}

TEST_F(Operator, TheLabelsOfNvidiasOwnOperatorDoNotCostANodeItsGpus) {
  addNode("real", kOldLabels, "nvidia.com/gpu: 8");
  addNode("booting", kOldLabels + std::string(", nvidia.com/gpu.present: 'true'"));
  addNode("migrated", kOldLabels + std::string(", run.ai/fake.gpu: 'true'"), "nvidia.com/gpu: 8");
  EXPECT_EQ(offers("real"), "gpu=8");
  EXPECT_EQ(offers("booting"), "");
  EXPECT_EQ(offers("migrated"), "gpu=2");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("node real: it has GPUs of its own"),
                                    HasSubstr("node booting: it has GPUs of its own")));
}

TEST_F(Operator, ResourcesThatARestartedKubeletZeroesComeBack) {
  addNode("n", kInDefaultPool);
  const auto zeroed = kube::copyOf(*nodeNamed("n"));
  zeroed->capacity[kube::kNvidiaGpu] = zeroed->allocatable[kube::kNvidiaGpu] = {};
  cluster.update(nodeNamed("n"), zeroed, kwok::Cluster::Part::kStatus, kwok::ignoreReply);
  clock.runFor({});
  EXPECT_EQ(offers("n"), "gpu=2");
}

TEST_F(Operator, ARecordOfAnotherVersionIsLeftAlone) {
  const auto later = parse<kube::Node>(node("n", "nvidia.com/gpu: 4"));
  later->meta.annotations.set(kwok::kLedgerAnnotation, R"({"version":2})");
  cluster.create(later, kwok::ignoreReply);
  clock.runFor({});
  EXPECT_EQ(nodeNamed("n"), later);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("version: expected 1")));
}

TEST_F(Operator, MixedOffersEachProfileOfTheConfiguration) {
  put("topology", twoA100s("mixed"));
  addNode("n", kInDefaultPool);
  EXPECT_EQ(label("n", "mig.config.state"), "");
  relabel("n", kMigConfig, "all-balanced");
  EXPECT_EQ(offers("n"), "mig-1g.5gb=4 mig-2g.10gb=2 mig-3g.20gb=2");
  EXPECT_EQ(label("n", "mig-2g.10gb.count"), "2");
  EXPECT_EQ(label("n", "mig.config.state"), "success");
  relabel("n", kMigConfig, "all-enabled");
  EXPECT_EQ(offers("n"), "gpu=0");
  EXPECT_EQ(label("n", "mig-2g.10gb.count"), "");
  relabel("n", kMigConfig, "all-disabled");
  EXPECT_EQ(offers("n"), "gpu=2");
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Operator, AnImpossibleConfigurationFailsAndLeavesTheLastOne) {
  put("topology", twoA100s("single"));
  addNode("n", kInDefaultPool + std::string(", nvidia.com/mig.config: all-1g.5gb"));
  EXPECT_EQ(label("n", "gpu.product"), "NVIDIA-A100-SXM4-40GB-MIG-1g.5gb");
  for (const char* config : {"all-1g.18gb", "all-balanced"}) {
    relabel("n", kMigConfig, config);
    EXPECT_EQ(offers("n"), "gpu=14");
    EXPECT_EQ(label("n", "mig.config.state"), "failed");
  }
  removeMap("topology");
  EXPECT_EQ(offers("n"), "gpu=2");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("all-1g.18gb failed: A100-40GB has no such"),
                                    HasSubstr("exactly one profile"), HasSubstr("has no MIG")));
}

TEST_F(Operator, UnderTheStrategyNoneCardsStayWhole) {
  put("topology", twoA100s("none"));
  addNode("n", kInDefaultPool + std::string(", nvidia.com/mig.config: all-1g.5gb"));
  EXPECT_EQ(offers("n"), "gpu=2");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("no effect under the MIG strategy none")));
}

}  // namespace
}  // namespace gpuscale::test
