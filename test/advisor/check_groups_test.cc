// The traps in groups and flags. Each test shows one, and then that its cures end it.

#include "test/advisor/checked.h"

namespace gpuscale::test {
namespace {

constexpr const char* kDynamicCards =
    "gpu: {model: A30, count: 2, expose: dra, mig: {strategy: dynamic}}";
constexpr const char* kMigCards = "gpu: {model: A30, count: 2, mig: {profiles: {1g.6gb: 4}}}";
constexpr const char* kStaticCards =
    "gpu: {model: A30, count: 2, expose: dra, mig: {profiles: {1g.6gb: 4}}}";

std::string cardsAnd(const char* cards, const std::string& keys) {
  return groupWith(cards + (", " + keys));
}

advisor::CheckOptions oldAutoscaler(std::int64_t kubeMinor = 34) {
  return {
      "1.34",
      kube::Version{kubeMinor},
      {"--enable-dynamic-resource-allocation", "--feature-gates", "DRAPartitionableDevices=true"}};
}

TEST(CheckGroups, FindsNothingInASoundFile) {
  const Checked sound{groupWith("", "cpu") +
                      cardsAnd(kPluginCards, "boot: {delay: 2m, gpuDelay: 1m}")};
  EXPECT_EQ(toText(sound.findings()), "0 traps, 0 notes.\n");
}

TEST(CheckGroups, GpuLabelWithoutGpu) {
  const std::string label = "labels: {gpuscale/accelerator: x}";
  for (const char* cards : {kDraCards, kMigCards}) {
    expectCure("GpuLabelWithoutGpu", {cardsAnd(cards, label)},
               "trap group g: a node with the label gpuscale/accelerator",
               {{groupWith(cards)}, {cardsAnd(kPluginCards, label)}});
  }
  expectCure("GpuLabelWithoutGpu", {groupWith(""), node("n", "cpu: 1", {"", label})}, "trap Node n",
             {{groupWith(""), node("n", kGpuNode, {"", label})}});
  const std::string amd = groupWith("gpu: {model: MI300X, count: 8}");
  expectCure(
      "GpuLabelWithoutGpu", {amd, "", oldAutoscaler()}, "1.34 knows, and amd.com/gpu is not one",
      {{amd}, {groupWith("gpu: {model: MI300X, count: 8, expose: dra}"), "", oldAutoscaler()}});
}

TEST(CheckGroups, OptionsZeroStartupTime) {
  const std::string options = "autoscaling: {scaleDownUnneededTime: 1m}";
  const std::string late = "boot: {gpuDelay: 30s}";
  const std::string lateWithOptions = late + ", " + options;
  for (const std::string& group :
       {cardsAnd(kPluginCards, lateWithOptions), cardsAnd(kDraCards, options)}) {
    expectCure("OptionsZeroStartupTime", {group}, "trap group g: with any `autoscaling` option",
               {{group, "", oldAutoscaler()},
                {cardsAnd(kPluginCards, late), "", flagged({"--scale-down-unneeded-time=1m"})},
                {cardsAnd(kPluginCards, "boot: {delay: 2m}, " + options)}});
  }
}

TEST(CheckGroups, BootTooSlow) {
  const std::string slow = cardsAnd(kPluginCards, "boot: {delay: 10m, gpuDelay: 6m}");
  const std::string patient = "--max-node-provision-time=1h";
  expectCure("BootTooSlow", {slow}, "takes 16m to be ready, and the autoscaler gives up after 15m",
             {{slow, "", flagged({patient})},
              {groupWith("boot: {delay: 16m}, autoscaling: {maxNodeProvisionTime: 20m}")}});
  const std::string late = cardsAnd(kPluginCards, "boot: {gpuDelay: 20m}");
  expectCure("BootTooSlow", {late, "", flagged({patient})}, "cure: raise --max-node-startup-time",
             {{late, "", flagged({patient, "--max-node-startup-time=30m"})}});
}

TEST(CheckGroups, LateResourcesUnseen) {
  expectCure("LateResourcesUnseen", {cardsAnd(kMigCards, "boot: {gpuDelay: 30s}")},
             "for 30s a new node is Ready without nvidia.com/mig-1g.6gb",
             {{cardsAnd(kMigCards, "boot: {delay: 30s}")},
              {cardsAnd(kStaticCards, "boot: {gpuDelay: 30s}")}});
}

TEST(CheckGroups, StartupTaintStays) {
  expectCure(
      "StartupTaintStays",
      {groupWith(
          "taints: [{key: startup-taint.cluster-autoscaler.kubernetes.io/x, effect: NoSchedule}]")},
      "trap group g", {{groupWith("taints: [{key: x, effect: NoSchedule}]")}});
}

TEST(CheckGroups, GroupTooLarge) {
  const auto sized = [](const std::string& sizes) {
    return Checked{"- {name: g, resources: {cpu: 1, memory: 1Gi}, " + sizes + "}"};
  };
  expectCure("GroupTooLarge", sized("maxSize: 500000"), "note group g: beyond about 144631 nodes",
             {sized("maxSize: 100000")});
  EXPECT_THAT(sized("maxSize: 500000, initialSize: 200000").about("GroupTooLarge"),
              HasSubstr("trap"));
}

TEST(CheckGroups, UnreadableSlices) {
  const std::string dynamic = groupWith(kDynamicCards);
  const advisor::CheckOptions oldCluster{.kubeVersion = kube::Version{34}};
  expectCure(
      "UnreadableSlices", {dynamic, "", oldCluster},
      "Kubernetes 1.34 has counter sets in their devices' slice",
      {{dynamic}, {dynamic, "", oldAutoscaler()}, {groupWith(kStaticCards), "", oldCluster}});
  EXPECT_THAT((Checked{dynamic, "", oldAutoscaler(35)}.about("UnreadableSlices")),
              HasSubstr("Kubernetes 1.35 has counter sets in slices of their own"));
}

TEST(CheckGroups, SlicesRefused) {
  const advisor::CheckOptions old{.kubeVersion = kube::Version{33}};
  expectCure("SlicesRefused", {groupWith(kDraCards), "", old}, "DRA needs Kubernetes 1.34 or later",
             {{groupWith(kDraCards)}, {groupWith(kPluginCards), "", old}});
}

TEST(CheckGroups, PoolsFlap) {
  const std::string gate = "--feature-gates=DRAPartitionableDevices=true";
  expectCure("PoolsFlap", {groupWith(kDynamicCards), "", flagged({gate}, "v1.35.0")},
             "trap group g",
             {{groupWith(kDynamicCards), "", flagged({gate}, "1.35.1")},
              {groupWith(kDraCards), "", flagged({}, "1.35.0")}});
}

TEST(CheckGroups, DraDisabled) {
  const std::string group = groupWith(kDraCards);
  expectCure("DraDisabled", {group, "", flagged({}, "1.34")}, "trap group g",
             {{group, "", oldAutoscaler()},
              {group, "", flagged({}, "1.35")},
              {groupWith(kPluginCards), "", flagged({}, "1.34")}});
  EXPECT_THAT(
      (Checked{groupWith(""), "", flagged({"--enable-dynamic-resource-allocation=false"})}.about(
          "DraDisabled")),
      HasSubstr("does not start"));
}

TEST(CheckGroups, FeatureGates) {
  const std::string group = groupWith(kDynamicCards);
  const Checked bare{group, "", flagged({}, "1.35")};
  expectCure(
      "FeatureGateOff", bare,
      "cure: give the autoscaler --feature-gates=DRAPartitionableDevices=true",
      {{group, "", flagged({"--feature-gates=A=false,DRAPartitionableDevices=true"}, "1.35")},
       {group}});
  expectCure("ClusterGateNeeded", bare, "note group g: it needs the gate DRAPartitionableDevices",
             {{group}});
  EXPECT_NE((Checked{group, "", flagged({"--feature-gates=DRAPartitionableDevices=false"})}.about(
                "FeatureGateOff")),
            "");
}

TEST(CheckGroups, DraFromZero) {
  expectCure("DraFromZero", {groupWith(kDraCards)}, "note group g",
             {{cardsAnd(kDraCards, "minSize: 1")}});
}

TEST(CheckGroups, ZeroOrMaxNeverShrinks) {
  const std::string atomic = groupWith("autoscaling: {zeroOrMaxNodeScaling: true}");
  expectCure("ZeroOrMaxNeverShrinks", {atomic}, "trap group g",
             {{groupWith("autoscaling: {zeroOrMaxNodeScaling: false}")},
              {atomic, "", flagged({"--scale-down-enabled=false"})}});
}

TEST(CheckGroups, UtilizationMisread) {
  expectCure("UtilizationMisread", {groupWith(kDynamicCards)}, "card read as full",
             {{groupWith(kStaticCards)}});
  expectCure("UtilizationMisread", {groupWith(kDynamicCards), "", oldAutoscaler()},
             "reads as nearly idle", {});
  expectCure("UtilizationMisread", {groupWith(kMigCards)}, "cpu and memory alone",
             {{groupWith(kPluginCards)}});
}

TEST(CheckGroups, ThresholdUnused) {
  const std::string forGpus = "autoscaling: {scaleDownGpuUtilizationThreshold: 0.2}";
  const std::string general = "autoscaling: {scaleDownUtilizationThreshold: 0.2}";
  expectCure("ThresholdUnused", {cardsAnd(kMigCards, forGpus)},
             "cure: set scaleDownUtilizationThreshold", {{cardsAnd(kMigCards, general)}});
  expectCure("ThresholdUnused", {cardsAnd(kPluginCards, general)},
             "cure: set scaleDownGpuUtilizationThreshold", {{cardsAnd(kPluginCards, forGpus)}});
}

TEST(CheckFlags, UnpricedGroup) {
  const advisor::CheckOptions byPrice = flagged({"--expander=price"});
  expectCure("UnpricedGroup", {groupWith(""), "", byPrice}, "trap group g",
             {{groupWith("pricePerHour: 1"), "", byPrice}, {groupWith("")}});
}

TEST(CheckFlags, PrioritiesUnusable) {
  const auto ranking = [](const std::string& pattern) {
    return Checked{
        groupWith(""),
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: cluster-autoscaler-priority-expander}, "
        "data: {priorities: '10: [" +
            pattern + "]'}}",
        flagged({"--expander=priority"})};
  };
  expectCure("PrioritiesUnusable", ranking("spot"), "trap --expander=priority", {ranking("g")});
  expectCure("PrioritiesUnusable", {groupWith(""), "", flagged({"--expander=priority"})},
             "note --expander=priority", {});
}

TEST(CheckFlags, GpuLimitMisses) {
  const advisor::CheckOptions limit = flagged({"--gpu-total=T4:0:16"});
  expectCure("GpuLimitMisses", {groupWith(kDraCards), "", limit},
             "counts 0 for a node with 4 cards", {{groupWith(kPluginCards), "", limit}});
}

TEST(CheckFlags, GroupCannotGrow) {
  expectCure("GroupCannotGrow", {groupWith(""), "", flagged({"--cores-total=0:4"})},
             "leaves 4, and a node takes 8", {{groupWith(""), "", flagged({"--cores-total=0:8"})}});
}

TEST(CheckFlags, BalancingDefeated) {
  const std::string balance = "--balance-similar-node-groups";
  const std::string named =
      groupWith("labels: {pool: a}", "a") + groupWith("labels: {pool: b}", "b");
  expectCure("BalancingDefeated", {named, "", flagged({balance})}, "trap group a group b",
             {{named, "", flagged({balance, "--balancing-ignore-label=pool"})}, {named}});
  expectCure(
      "BalancingDefeated",
      {groupWith("zones: {a: {disk.io/zone: a}, b: {disk.io/zone: b}}"), "", flagged({balance})},
      "cure: give the autoscaler --balancing-ignore-label=disk.io/zone\n",
      {{groupWith("zones: [a, b]"), "", flagged({balance})},
       {groupWith("labels: {price: spot}", "a") + groupWith("", "b"), "", flagged({balance})}});
}

}  // namespace
}  // namespace gpuscale::test
