#include "test/support/devices.h"

#include <fmt/format.h>

#include "autoscaler/offline/survey.h"
#include "base/text.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

std::string dynamicA100s(int count) {
  return nodeWithCards(
      "a",
      fmt::format("model: A100-40GB, count: {}, expose: dra, mig: {{strategy: dynamic}}", count));
}

/// A pod and its claim for each device.
std::string holders(const std::vector<std::string>& devices) {
  std::string yaml;
  for (const std::string& device : devices)
    yaml += heldClaim(device, "a", device) + replica(device, "a", "", {sharing(device)});
  return yaml;
}

autoscaler::Survey surveyOf(const std::string& yaml, const char* version = "1.36") {
  Warnings warnings;
  return autoscaler::survey(std::nullopt, objectsOf(yaml), autoscaler::defaultsOf(version),
                            warnings);
}

/// "best stock".
std::string sharesOf(const std::string& yaml, const char* version = "1.36") {
  const Value result = toValue(surveyOf(yaml, version));
  return at(result, "nodes/a/utilization") + ' ' + at(result, "nodes/a/stock");
}

TEST(DeviceUsage, OneSmallInstanceOnEachCardIsFullForStockAndASeventhForBest) {
  std::vector<std::string> devices;
  devices.reserve(8);
  for (int card = 0; card < 8; ++card)
    devices.push_back(fmt::format("gpu-{}-mig-1g5gb-19-0", card));
  const std::string dump = dynamicA100s(8) + holders(devices);
  EXPECT_EQ(sharesOf(dump), "0.142857 1");
  EXPECT_EQ(sharesOf(dump, "1.35"), "0.142857 0.04");

  const autoscaler::Survey survey = surveyOf(dump);
  EXPECT_EQ(at(toValue(survey), "nodes/a/resource"), "gpu.nvidia.com/a");
  EXPECT_EQ(
      at(toValue(survey), "nodes/a/cards/7"),
      R"({"pool":"gpu.nvidia.com/a","name":"gpu-7","utilization":0.142857,"devices":["gpu-7-mig-1g5gb-19-0"]})");
  EXPECT_THAT(toText(survey), testing::ContainsRegex("gpu-7 +#\\.{6} 14.3% +gpu-7-mig-1g5gb-19-0"));
}

TEST(DeviceUsage, VolcanosCardsCountByTheFullestOfMemoryCoresAndSlots) {
  const std::string vgpus =
      node("a",
           "cpu: 8, memory: 8Gi, volcano.sh/vgpu-number: 20, volcano.sh/vgpu-memory: 2000, "
           "volcano.sh/vgpu-cores: 200",
           {.metadata = "annotations: {volcano.sh/node-vgpu-register: "
                        "'A,10,1000,NVIDIA-X,true,hami-core:B,10,1000,NVIDIA-X,true,hami-core:'}"});
  const auto on = [](const std::string& card, const std::string& limits) {
    return replica(
        toLower(card), "a", "volcano.sh/vgpu-number: 1, " + limits,
        {.metadata = "annotations: {volcano.sh/vgpu-ids-new: '" + card + ",NVIDIA,0,0:;'}"});
  };
  EXPECT_EQ(sharesOf(vgpus + on("A", "cpu: 1")), "0.5 0.125");
  EXPECT_EQ(sharesOf(vgpus + on("A", "volcano.sh/vgpu-memory: 1")), "0.05 0");
  const std::string two = vgpus + on("A", "volcano.sh/vgpu-memory: 800") +
                          on("B", "volcano.sh/vgpu-memory: 100, volcano.sh/vgpu-cores: 60");
  EXPECT_EQ(sharesOf(two), "0.7 0");
  EXPECT_EQ(at(toValue(surveyOf(two)), "nodes/a/resource"), "volcano.sh/vgpu-*");

  const std::string cards =
      node("a", "cpu: 8, memory: 8Gi, volcano.sh/gpu-number: 4, volcano.sh/gpu-memory: 20");
  EXPECT_EQ(sharesOf(cards + replica("p", "a", "volcano.sh/gpu-memory: 3")), "0.15 0");
  EXPECT_EQ(
      sharesOf(cards + replica("p", "a", "volcano.sh/gpu-number: 1, volcano.sh/gpu-memory: 1")),
      "0.25 0");
}

TEST(DeviceUsage, TheExampleInTheHeader) {
  const std::string dump = dynamicA100s(2) + holders({"gpu-0-mig-1g5gb-19-0"});
  EXPECT_EQ(sharesOf(dump, "1.34"), "0.071429 0.02");
  EXPECT_EQ(sharesOf(dump), "0.071429 0.5");
}

TEST(DeviceUsage, ACardOfWhichNothingMoreCanBeHadIsFull) {
  EXPECT_EQ(sharesOf(dynamicA100s(1) + holders({"gpu-0-mig-3g20gb-9-0"})), "0.496815 1");
  EXPECT_EQ(sharesOf(dynamicA100s(1) + holders({"gpu-0-mig-3g20gb-9-0", "gpu-0-mig-3g20gb-9-4"})),
            "1 1");
}

std::string takes(const std::string& name, const std::string& counters) {
  return fmt::format("{{name: {}, consumesCounters: [{{counterSet: s, counters: {{{}}}}}]}}", name,
                     counters);
}

TEST(DeviceUsage, SetsWithAndWithoutCommonCounters) {
  const auto poolOf = [](const std::string& devices) {
    return node("a", "cpu: 1, memory: 1Gi") + holders({"d"}) +
           slice(
               "a", "gpu.nvidia.com",
               "sharedCounters: [{name: s, counters: {p: {value: 4}, q: {value: 4}}}], devices: [" +
                   devices + "]");
  };
  const std::string both = "p: {value: 1}, q: {value: 2}";
  EXPECT_EQ(sharesOf(poolOf(takes("d", both) + ',' + takes("e", both))), "0.5 0.5");
  EXPECT_EQ(sharesOf(poolOf(takes("d", "p: {value: 2}") + ',' + takes("e", "q: {value: 2}"))),
            "0.25 0.5");
  // cluster-autoscaler overlooks the idle plain device.
  EXPECT_EQ(sharesOf(poolOf(takes("d", both) + ',' + takes("e", both) + ", {name: plain}")),
            "0.25 0.5");
}

std::string holderOf(const std::string& result) {
  return replica("p", "a", "", {sharing("c")}) +
         claim("c", exactly(kWholeCard),
               "allocation: {devices: {results: [{request: r, pool: a, " + result + "}]}}");
}

TEST(DeviceUsage, AShareIsAWholeDeviceForStockAndAdminAccessIsNothing) {
  const std::string shareable =
      node("a", "cpu: 1, memory: 1Gi") +
      slice(
          "a", "gpu.nvidia.com",
          "devices: [{name: d, allowMultipleAllocations: true, capacity: {memory: {value: 8Gi}}}]");
  EXPECT_EQ(
      sharesOf(
          shareable +
          holderOf(
              "driver: gpu.nvidia.com, device: d, shareID: x, consumedCapacity: {memory: 2Gi}")),
      "0.25 1");
  EXPECT_EQ(sharesOf(shareable + holderOf("driver: gpu.nvidia.com, device: d, adminAccess: true")),
            "0 0");
}

TEST(DeviceUsage, ABusyNicHidesIdleCardsOnlyFromStock) {
  const std::string nic = slice("a", "nic.io", "devices: [{name: port}]");
  EXPECT_EQ(sharesOf(dynamicA100s(1) + nic + holderOf("driver: nic.io, device: port")), "0 1");
  // And without accelerators, any slice hides the cpu from it.
  EXPECT_EQ(sharesOf(node("a", "cpu: 4, memory: 1Gi") + nic + replica("p", "a", "cpu: 3")),
            "0.75 0");
}

TEST(DeviceUsage, StockMissesTheClaimBehindAnExtendedResource) {
  EXPECT_EQ(sharesOf(nodeWithCards("a", "model: L4, count: 2, expose: dra") +
                     heldClaim("c", "a", "gpu-0") + replica("p", "a", kOneGpu) +
                     "status: {extendedResourceClaimStatus: {resourceClaimName: c}}\n"),
            "0.5 0");
}

TEST(DeviceUsage, WhereStockGivesAnErrorItKeepsTheNode) {
  const std::string unallocated = nodeWithCards("a", "model: L4, count: 2, expose: dra") +
                                  claim("c", exactly(kWholeCard)) +
                                  replica("p", "a", "", {sharing("c")});
  EXPECT_EQ(sharesOf(unallocated), "0.5 null");
  EXPECT_EQ(surveyOf(unallocated).nodes.at("a").blockers.at(0).message,
            "the claim gpu of default/p is not allocated");

  std::string incomplete =
      node("a", "cpu: 1, memory: 1Gi") + slice("a", "gpu.nvidia.com", "devices: [{name: d}]");
  incomplete.replace(incomplete.find("Count: 1"), 8, "Count: 2");
  EXPECT_EQ(sharesOf(incomplete), "0 null");
}

TEST(DeviceUsage, MigResourcesAndTimeSlicesCountAsSharesOfTheirCards) {
  const std::string mixed = nodeWithCards("a",
                                          "model: A100-40GB, count: 1, mig: {strategy: mixed, "
                                          "profiles: {1g.5gb: 2, 2g.10gb: 1, 3g.20gb: 1}}");
  EXPECT_EQ(sharesOf(mixed + replica("p", "a", "nvidia.com/mig-2g.10gb: 1")), "0.285714 0");
  EXPECT_EQ(sharesOf(nodeWithCards("a", "model: T4, count: 2, timeSlices: 4") +
                     replica("p", "a", kOneGpu)),
            "0.125 0.125");
}

TEST(DeviceUsage, ANodeGoesOnlyIfItsPodsGetDevicesElsewhere) {
  const auto blockerWith = [](const std::string& other) {
    return at(toValue(surveyOf(nodeWithCards("a", "model: L4, count: 4, expose: dra") +
                               holders({"gpu-0"}) + nodeWithCards("b", other) +
                               pod("pin", "", {"nodeName: b"}))),
              "nodes/a/blockers/0/code");
  };
  EXPECT_EQ(blockerWith("model: L4, count: 1, expose: dra"), "absent");
  EXPECT_EQ(blockerWith("model: L4, count: 1"), "NoPlaceToMove");
}

}  // namespace
}  // namespace gpuscale::test
