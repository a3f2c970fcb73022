#include "base/document/reader.h"
#include "provider/groups/pricing.h"
#include "provider/groups/reader.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

std::string group(const std::string& more) {
  return "- {name: g, maxSize: 3, resources: {cpu: 8, memory: 32Gi}, " + more + "}";
}

kube::NodePtr nodeOf(const std::string& more) {
  return groupsOf(group(more)).groups.at(0).makeNode(7, {}, Time());
}

std::string amountOf(const kube::ResourceList& list, const char* name) {
  return kube::quantityOf(list, name).toString();
}

TEST(NodeGroups, ANodeCarriesItsMarksDefaultsAndReservations) {
  const kube::NodePtr made = nodeOf(
      "gpu: {model: a100-40gb, count: 8}, reserved: {cpu: 500m, pods: 10}, labels: {on: 'true'}");
  EXPECT_EQ(made->providerId, "gpuscale://g/g-7");
  EXPECT_EQ(made->meta.annotations.get("gpuscale/node-group"), "g");
  EXPECT_THAT(made->meta.labels.entries(),
              testing::IsSupersetOf(
                  {Pair("gpuscale/fake", "true"), Pair("gpuscale/accelerator", "A100-40GB"),
                   Pair("kubernetes.io/hostname", "g-7"), Pair("kubernetes.io/os", "linux"),
                   Pair("nvidia.com/gpu.count", "8"), Pair("on", "true")}));
  EXPECT_THAT(made->meta.labels.entries(), Not(Contains(Pair(testing::_, "g"))));
  EXPECT_THAT(made->taints, ElementsAre(kube::Taint{"kwok.x-k8s.io/node", "fake", "NoSchedule"}));
  EXPECT_EQ(amountOf(made->capacity, "cpu"), "8");
  EXPECT_EQ(amountOf(made->allocatable, "cpu"), "7500m");
  EXPECT_EQ(amountOf(made->allocatable, "pods"), "100");
  EXPECT_EQ(amountOf(made->allocatable, "ephemeral-storage"), "1Ti");
  EXPECT_EQ(amountOf(made->allocatable, "nvidia.com/gpu"), "8");
}

TEST(NodeGroups, TheGpuLabelIsOnlyWhereTheAutoscalerCanSeeTheGpu) {
  EXPECT_EQ(nodeOf("gpu: {model: MI300X, count: 1}")->meta.labels.get("gpuscale/accelerator"),
            "MI300X");
  EXPECT_EQ(nodeOf("gpu: {product: Foo X1, memory: 24Gi, count: 2}")
                ->meta.labels.get("gpuscale/accelerator"),
            "Foo-X1");
  EXPECT_FALSE(
      nodeOf("gpu: {model: Ascend910, count: 8}")->meta.labels.contains("gpuscale/accelerator"));
  EXPECT_FALSE(
      groupsOf(
          "- {name: g, maxSize: 1, resources: {cpu: 1, memory: 1Gi, nvidia.com/mig-1g.5gb: 7}}")
          .groups.at(0)
          .hardware.meta.labels.contains("gpuscale/accelerator"));
}

TEST(NodeGroups, VolcanosPluginOffersCardsAndTheirTotalMemory) {
  const kube::NodePtr made = nodeOf("gpu: {model: T4, count: 4, expose: volcano}");
  EXPECT_EQ(amountOf(made->capacity, "volcano.sh/gpu-number"), "4");
  EXPECT_EQ(amountOf(made->allocatable, "volcano.sh/gpu-memory"), "61440");
  EXPECT_FALSE(made->capacity.contains("nvidia.com/gpu"));
  EXPECT_FALSE(made->meta.labels.contains("gpuscale/accelerator"));
}

TEST(NodeGroups, VolcanosVgpuPluginRegistersEachCardAndShakesHands) {
  const kube::NodePtr made = nodeOf("gpu: {model: T4, count: 2, expose: volcano-vgpu}");
  EXPECT_EQ(amountOf(made->allocatable, "volcano.sh/vgpu-number"), "20");
  EXPECT_EQ(amountOf(made->allocatable, "volcano.sh/vgpu-memory"), "30720");
  EXPECT_EQ(amountOf(made->allocatable, "volcano.sh/vgpu-cores"), "200");
  const std::string card = ",10,15360,NVIDIA-Tesla T4,true,hami-core:";
  EXPECT_EQ(made->meta.annotations.get("volcano.sh/node-vgpu-register"),
            gpu::cardUuid("g-7", 0) + card + gpu::cardUuid("g-7", 1) + card);
  EXPECT_THAT(made->meta.annotations.get("volcano.sh/node-vgpu-handshake"), HasSubstr("Reported"));
}

TEST(NodeGroups, VgpusThatAreListedAsResourcesCountAsTheirCards) {
  const provider::NodeGroups file = groupsOf(
      "- {name: g, maxSize: 1, resources: {cpu: 1, memory: 1Gi, volcano.sh/vgpu-number: 12, "
      "volcano.sh/vgpu-memory: 300, volcano.sh/vgpu-cores: 300}}");
  EXPECT_EQ(file.cardsOf(file.groups.at(0)), 3);
}

TEST(NodeGroups, EachZoneIsAGroupOfItsOwn) {
  const provider::NodeGroups file = groupsOf(group("zones: [a, b], match: {pool: x}"));
  ASSERT_THAT(file.groups, SizeIs(2));
  EXPECT_EQ(file.named("g-b").hardware.meta.labels.get("topology.kubernetes.io/zone"), "b");
  const auto dumped = parse<kube::Node>(
      node("n", "", {.metadata = "labels: {pool: x, topology.kubernetes.io/zone: b}"}));
  EXPECT_EQ(file.claimantOf(*dumped), file.find("g-b"));
}

TEST(NodeGroups, AZoneLabelBesideZonesGetsAWarning) {
  Warnings warnings;
  const Document list = readDocument(group("zones: [a], labels: {topology.kubernetes.io/zone: b}"),
                                     {"groups", &warnings});
  provider::decodeNodeGroupList(Field(list), warnings);
  EXPECT_THAT(warnings.all(), ElementsAre(HasSubstr("it is replaced by each of `zones`")));
}

TEST(NodeGroups, ATemplateLosesItsLiveStateAndYieldsToOtherKeys) {
  TempDir dir;
  dir.write("dumps/node.yaml", R"(
apiVersion: v1
kind: Node
metadata:
  name: prod-1
  labels: {kubernetes.io/hostname: prod-1, kubernetes.io/arch: arm64, team: a}
  annotations: {secret: x}
spec:
  providerID: aws:///i-1
  unschedulable: true
  taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}, {key: gpu, effect: NoSchedule}]
status:
  capacity: {cpu: 8, memory: 32Gi, pods: 58, nvidia.com/gpu: 1}
  allocatable: {cpu: 7910m, memory: 31Gi, pods: 58, nvidia.com/gpu: 1})");
  Warnings warnings;
  const kube::NodePtr made =
      provider::readNodeGroups(
          dir.write("groups.yaml", groupFile("- {name: g, maxSize: 1, template: dumps/node.yaml, "
                                             "resources: {cpu: 16}, labels: {team: b}}")),
          warnings)
          .groups.at(0)
          .makeNode(0, {.kwokTaint = false}, Time());
  EXPECT_EQ(amountOf(made->allocatable, "cpu"), "15910m");
  EXPECT_EQ(amountOf(made->allocatable, "pods"), "58");
  EXPECT_EQ(made->meta.labels.get("team"), "b");
  EXPECT_EQ(made->meta.labels.get("kubernetes.io/hostname"), "g-0");
  EXPECT_EQ(made->architecture, "arm64");
  EXPECT_FALSE(made->unschedulable || made->meta.annotations.contains("secret"));
  EXPECT_THAT(made->taints, ElementsAre(kube::Taint{"gpu", "", "NoSchedule"}));
}

TEST(NodeGroups, BadInputIsRefusedWithItsPlace) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {group("minsize: 1"),
       "groups.yaml:4: nodeGroups[0].minsize: unknown key; did you mean \"minSize\"?"},
      {group("minSize: 4"), "minSize: expected a whole number from 0 to 3"},
      {group("gpu: {model: A100-40G, count: 1}"), "did you mean \"A100-40GB\"?"},
      {group("gpu: {product: X, count: 1}"), "both product and memory"},
      {group("gpu: {product: X, memory: 24, count: 1}"), "with its unit"},
      {group("reserved: {cpu: 9}"), "reserved.cpu: 9 is reserved, but a node has only 8"},
      {group("labels: {a: 'b c'}"), "labels.a: expected at most 63"},
      {group("taints: [{key: k}]"), "effect: missing; expected NoSchedule"},
      {group("boot: {delay: 90}"), "boot.delay: expected a duration"},
      {group("pricePerHour: $3"), "pricePerHour: expected a number"},
      {group("zones: [a, a]"), "there is already a group \"g-a\""},
      {group("faults: [{kind: stockot}]"), "did you mean \"stockout\""},
      {group("faults: [stockout]"), "expected a fault, such as"},
      {group("faults: [{kind: noGpus}]"), "kind: the group has no GPUs"},
      {group("faults: [{kind: quota, probability: 50}]"), "probability: expected a number"},
      {group("faults: [{kind: quota, for: 0s}]"), "for: expected a duration above zero"},
      {group("faults: [{kind: preempt, capacity: 1}]"), "it is for stockout and quota"},
      {group("faults: [{kind: rpcError, rpcs: [Refresh]}]"), "not a call that names a group"},
      {group("gpu: {model: MI300X, count: 1, expose: volcano}"), "only NVIDIA's cards"},
      {group("gpu: {model: T4, count: 1, expose: volcano-vgpu, timeSlices: 2}"),
       "expected no timeSlices"},
      {"- {name: My_Group, maxSize: 1}", "can't name nodes"},
      {"- {name: g, resources: {cpu: 1}}", "maxSize: missing"},
      {"- {name: g, maxSize: 1, resources: {cpu: 1}}", "resources.memory: missing"},
      {"- {name: g, maxSize: 1, resources: {nvidia.com/gpu: 2}, gpu: {model: T4, count: 4}}",
       "but gpu makes it 4"}};
  for (const auto& entry : cases)
    EXPECT_THAT(errorOf([&] { groupsOf(entry.first); }), HasSubstr(entry.second));
}

TEST(ProviderId, OnlyTheExactFormNamesAnInstance) {
  EXPECT_EQ(
      provider::parseProviderId("gpuscale://a-1/a-1-20").value_or(provider::InstanceId()).number,
      20);
  for (const char* id : {"", "aws://a/a-1", "gpuscale://a-1", "gpuscale://a/b-1",
                         "gpuscale://a/a-01", "gpuscale://a/a--1"}) {
    EXPECT_FALSE(provider::parseProviderId(id)) << id;
  }
}

TEST(Pricing, APodPaysForItsLargestShareInTheCheapestGroupThatHasItsResources) {
  const provider::NodeGroups file = groupsOf(R"(
- {name: cpu, maxSize: 1, pricePerHour: 1, resources: {cpu: 8, memory: 32Gi}}
- {name: gpu, maxSize: 1, pricePerHour: 8, resources: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 2}})");
  const auto priceOf = [&](const char* limits) {
    return podPricePerHour(file, parse<kube::Pod>(pod("p", limits))->spec->totalRequests());
  };
  EXPECT_EQ(priceOf("cpu: 1, memory: 8Gi"), 0.25);
  EXPECT_EQ(priceOf("cpu: 1, nvidia.com/gpu: 1"), 4);
  EXPECT_EQ(priceOf("amd.com/gpu: 1"), std::nullopt);
}

}  // namespace
}  // namespace gpuscale::test
