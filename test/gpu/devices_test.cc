#include <set>

#include "gpu/accelerators.h"
#include "gpu/device_plugin.h"
#include "gpu/dra_driver.h"
#include "gpu/node_devices.h"
#include "test/support/inputs.h"

namespace gpuscale::test {
namespace {

provider::NodeGroup groupWith(const std::string& gpu) {
  return groupsOf("- {name: g, maxSize: 1, resources: {cpu: 8, memory: 8Gi}, gpu: {" + gpu + "}}")
      .groups.at(0);
}

/// The node's NVIDIA resources, without their domain.
std::string resourcesOf(const provider::NodeGroup& group) {
  std::string text;
  for (const auto& [name, amount] : group.hardware.allocatable) {
    if (name.starts_with("nvidia.com/"))
      text += name.substr(name.find('/') + 1) + '=' + amount.toString() + ' ';
  }
  return text;
}

/// The values of NVIDIA's labels with these keys.
std::string labelsOf(const provider::NodeGroup& group, std::initializer_list<std::string> keys) {
  std::string text;
  for (const std::string& key : keys)
    text += std::string(group.hardware.meta.labels.get("nvidia.com/" + key)) + ' ';
  return text;
}

TEST(DevicePlugin, TimeSlicesMultiplyTheResourceAndNotTheCards) {
  const provider::NodeGroup group = groupWith("model: T4, count: 2, timeSlices: 4");
  EXPECT_EQ(resourcesOf(group), "gpu=8 ");
  EXPECT_EQ(labelsOf(group, {"gpu.product", "gpu.count", "gpu.replicas", "gpu.sharing-strategy"}),
            "Tesla-T4-SHARED 2 4 time-slicing ");
  EXPECT_EQ(gpu::countCards(group.hardware.capacity, group.hardware.meta.labels, {}), 2);
}

TEST(DevicePlugin, RenamedTimeSlicesAreCountedByTheLabelsOfThePlainName) {
  const kube::StringMap labels = {{"nvidia.com/gpu.replicas", "2"},
                                  {"nvidia.com/mig-3g.20gb.replicas", "4"}};
  EXPECT_DOUBLE_EQ(gpu::cardShareOf("nvidia.com/gpu.shared", labels, {}), 0.5);
  EXPECT_DOUBLE_EQ(gpu::cardShareOf("nvidia.com/mig-3g.20gb.shared", labels, {}), 3.0 / 7 / 4);
}

TEST(DevicePlugin, SingleOffersInstancesAsGpus) {
  const provider::NodeGroup group =
      groupWith("model: A100-40GB, count: 2, mig: {strategy: single, profiles: {1g.5gb: 7}}");
  EXPECT_EQ(resourcesOf(group), "gpu=14 ");
  EXPECT_EQ(labelsOf(group, {"mig.strategy", "gpu.product", "gpu.count", "gpu.memory",
                             "gpu.multiprocessors"}),
            "single NVIDIA-A100-SXM4-40GB-MIG-1g.5gb 14 4864 14 ");
  EXPECT_DOUBLE_EQ(gpu::countCards(group.hardware.capacity, group.hardware.meta.labels, {}), 2);
  EXPECT_EQ(resourcesOf(groupWith("model: A100-40GB, count: 2, mig: {strategy: single}")),
            "gpu=2 ");
}

TEST(DevicePlugin, MixedOffersEachProfileAndKeepsTheGpuLabelOff) {
  const provider::NodeGroup group = groupWith(
      "model: H100-80GB, count: 2, mig: {strategy: mixed, profiles: {1g.10gb: 1, 1g.10gb+me: 1, "
      "2g.20gb: 1, 3g.40gb: 1}}");
  EXPECT_EQ(resourcesOf(group), "mig-1g.10gb=2 mig-1g.10gb.me=2 mig-2g.20gb=2 mig-3g.40gb=2 ");
  EXPECT_EQ(labelsOf(group, {"gpu.count", "gpu.replicas", "mig-3g.40gb.memory",
                             "mig-3g.40gb.engines.copy"}),
            "2 0 40320 3 ");
  EXPECT_FALSE(group.hardware.meta.labels.contains("gpuscale/accelerator"));
}

TEST(Mig, WhatNoCardCanDoIsRefused) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"profiles: {1g.5gb: 8}", "need 8 compute slices, and a card has 7"},
      {"profiles: {3g.20gb: 2, 1g.5gb: 1}", "need 9 memory slices, and a card has 8"},
      {"profiles: {1g.5gb+me: 2}", "media engines"},
      {"profiles: {1g.12gb: 1}", "A100-40GB has no such profile; it has 1g.5gb,"},
      {"strategy: single, profiles: {1g.5gb: 1, 2g.10gb: 1}", "expected one profile"},
      {"strategy: none, profiles: {1g.5gb: 1}", "expected none with the strategy none"},
      {"strategy: dynamic", "dynamic needs `expose: dra`"}};
  for (const auto& [mig, message] : cases) {
    EXPECT_THAT(errorOf([&] { groupWith("model: A100-40GB, count: 1, mig: {" + mig + "}"); }),
                HasSubstr(message));
  }
  EXPECT_THAT(errorOf([] { groupWith("model: T4, count: 1, mig: {profiles: {1g.5gb: 1}}"); }),
              HasSubstr("T4 has no MIG"));
  EXPECT_THAT(errorOf([] { groupWith("model: T4, count: 1, expose: dra, timeSlices: 2"); }),
              HasSubstr("timeSlices"));
}

/// Calls `check` with every way to place instances from `first` on, beside those in `taken`.
void forEachPlacement(const std::vector<kube::Device>& devices, std::size_t first,
                      const kube::ResourceList& taken,
                      const std::function<void(const kube::ResourceList&)>& check) {
  check(taken);
  for (std::size_t i = first; i < devices.size(); ++i) {
    kube::ResourceList more = taken;
    for (const auto& [name, amount] : devices[i].consumes.at(0).counters) more[name] += amount;
    const bool collides = std::ranges::any_of(more, [](const auto& counter) {
      return (counter.first.starts_with("memory-slice") || counter.first == "ofa-engines") &&
             counter.second.value() > 1;
    });
    if (!collides) forEachPlacement(devices, i + 1, more, check);
  }
}

TEST(Mig, EveryPlacementOfEveryCardFitsItsCounters) {
  for (const std::string model : {"A30", "A100-40GB", "A100-80GB", "H100-80GB", "H200", "B200"}) {
    const kube::SliceContent pool =
        groupWith("model: " + model + ", count: 1, expose: dra, mig: {strategy: dynamic}")
            .pools.at(0)
            .content;
    std::set<std::string> overdrawn;
    forEachPlacement(pool.devices, 0, {}, [&](const kube::ResourceList& taken) {
      for (const auto& [name, amount] : taken) {
        if (amount > pool.counterSets.at(0).counters.at(name)) overdrawn.insert(name);
      }
    });
    EXPECT_THAT(overdrawn, IsEmpty()) << model;
  }
}

std::vector<std::string> namesIn(const kube::SliceContent& content) {
  std::vector<std::string> names;
  names.reserve(content.devices.size());
  for (const kube::Device& device : content.devices) names.push_back(device.name);
  return names;
}

TEST(DraDriver, NamesAndShapesDevicesAsNvidiasDoes) {
  const provider::NodeGroup whole = groupWith("model: L4, count: 2, expose: dra");
  const kube::Device& card = whole.pools.at(0).content.devices.at(1);
  EXPECT_EQ(resourcesOf(whole), "");
  EXPECT_EQ(card.name, "gpu-1");
  EXPECT_EQ(card.attributes.at("architecture").text, "Ada Lovelace");
  EXPECT_EQ(card.attributes.at("driverVersion"),
            (kube::Attribute{kube::Attribute::Type::kVersion, "580.105.8"}));
  EXPECT_EQ(card.capacity.at("memory").value.toString(), "23034Mi");

  const kube::SliceContent fixed =
      groupWith(
          "model: A100-80GB, count: 1, expose: dra, mig: {profiles: {3g.40gb: 1, 4g.40gb: 1}}")
          .pools.at(0)
          .content;
  EXPECT_THAT(namesIn(fixed), ElementsAre("gpu-0-mig-4g40gb-5-0", "gpu-0-mig-3g40gb-9-4"));
  EXPECT_TRUE(fixed.devices[1].capacity.contains("memorySlice7"));
  EXPECT_THAT(fixed.counterSets, IsEmpty());

  const auto dynamic = [](const std::string& model) {
    return groupWith("model: " + model + ", count: 1, expose: dra, mig: {strategy: dynamic}")
        .pools.at(0)
        .content;
  };
  EXPECT_THAT(namesIn(dynamic("H100-80GB")),
              AllOf(SizeIs(26), Contains("gpu-0"), Contains("gpu-0-mig-1g10gb-me-20-0")));
  EXPECT_THAT(namesIn(dynamic("A100-40GB")), AllOf(SizeIs(25), Not(Contains("gpu-0"))));
  EXPECT_THAT(dynamic("A30").devices, SizeIs(13));
  EXPECT_THAT(dynamic("A100-40GB").counterSets.at(0).counters, SizeIs(15));
}

TEST(DraDriver, EachNodeHasItsOwnUuidsAndOnePool) {
  const provider::NodeGroup group =
      groupWith("model: A100-40GB, count: 8, expose: dra, mig: {strategy: dynamic}");
  EXPECT_THAT(group.makeDevices({34}, gpu::NodeDevices::Uuids::kUnique).slicesFor("a"), SizeIs(8));
  const auto slices = group.makeDevices({35}, gpu::NodeDevices::Uuids::kUnique).slicesFor("a");
  ASSERT_THAT(slices, SizeIs(9));
  EXPECT_THAT(kube::poolsOf(std::vector<kube::SlicePtr>(slices.begin(), slices.end())),
              ElementsAre(testing::Property(&kube::CurrentPool::isComplete, true)));
  EXPECT_EQ(slices[3]->content->devices.at(0).attributes.at("parentUUID").text,
            gpu::cardUuid("a", 2));
  // As Python's uuid5(UUID(int=0), "a-2") has it.
  EXPECT_EQ(gpu::cardUuid("a", 2), "GPU-5fdbd66f-5623-5b98-aa18-e3d682cc155e");
  EXPECT_THAT(errorOf([&] { std::ignore = group.makeDevices({33}, {}); }),
              HasSubstr("DRA needs Kubernetes 1.34"));
}

}  // namespace
}  // namespace gpuscale::test
