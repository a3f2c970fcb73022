#include "test/support/devices.h"

#include <set>

#include "autoscaler/offline/estimate.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

constexpr const char* kGroups = R"(
- {name: plugin, maxSize: 0, resources: {cpu: 8, memory: 32Gi}, gpu: {model: T4, count: 4}}
- {name: l4, maxSize: 9, resources: {cpu: 8, memory: 32Gi}, gpu: {model: L4, count: 4, expose: dra}}
- {name: mig, maxSize: 9, resources: {cpu: 8, memory: 32Gi}, gpu: {model: A100-40GB, count: 2, expose: dra, mig: {strategy: dynamic}}})";

class EstimateWithDevices : public testing::Test {
 protected:
  autoscaler::Estimate run(const std::string& yaml) {
    return autoscaler::estimate(groupsOf(kGroups), objectsOf(yaml), {.listsPlacements = true},
                                warnings);
  }

  static std::string users(const std::string& name, int count, const std::string& request,
                           const std::string& limits = "") {
    return claimTemplate(name, exactly(request)) +
           workload("Deployment", name, count, limits, {fromTemplate(name)});
  }

  Warnings warnings;
};

TEST_F(EstimateWithDevices, EachClaimFindsItsGroupAndNoDeviceIsGivenTwice) {
  const autoscaler::Estimate result =
      run(users("small", 29, mig("1g.5gb")) + users("whole", 3, kWholeCard) +
          workload("Deployment", "plain", 2, kOneGpu));
  EXPECT_EQ(at(toValue(result), "nodes"), R"({"l4":2,"mig":3})");
  EXPECT_EQ(at(toValue(result), "placements/28/devices"),
            R"(["gpu.nvidia.com/mig-2/gpu-0-mig-1g5gb-19-0"])");
  std::set<std::string> devices;
  for (const auto& line :
       result.placements.value_or(std::vector<autoscaler::Estimate::Placement>()))
    devices.insert(line.devices.at(0));
  EXPECT_THAT(devices, SizeIs(34));
}

TEST_F(EstimateWithDevices, EachGroupSaysWhyItCannotServeAClaim) {
  EXPECT_THAT(
      run(users("p", 1, mig("1g.12gb"))).unplaced.at(0).reasons,
      ElementsAre(
          Pair("plugin", "claim gpu: needs DRA devices of class mig.nvidia.com, a node has none"),
          Pair("l4",
               "claim gpu: needs 1 device of class mig.nvidia.com as selected, a node has 0 (its "
               "devices have driver gpu.nvidia.com and type gpu)"),
          Pair("mig", HasSubstr("profile 1g.10gb, 1g.5gb, 1g.5gb+me, 2g.10gb, 3g.20gb"))));
}

TEST_F(EstimateWithDevices, PodsThatShareAClaimShareOneNodeAndOneDevice) {
  const Value result = toValue(run(claim("c", exactly(kWholeCard)) +
                                   workload("Deployment", "a", 2, "cpu: 3", {sharing("c")}) +
                                   workload("Deployment", "b", 3, "cpu: 1", {sharing("c")})));
  EXPECT_EQ(at(result, "nodes"), R"({"l4":1})");
  EXPECT_EQ(at(result, "pods"), R"({"total":5,"placed":4,"unplaced":1})");
  EXPECT_THAT(at(result, "unplaced/0/reasons/l4"),
              HasSubstr("all pods that share default/c must be on one node"));
}

TEST_F(EstimateWithDevices, AnAllocatedClaimHoldsItsPodsToItsNode) {
  const std::string cards = "model: L4, count: 1, expose: dra";
  const Value result = toValue(
      run(nodeWithCards("a", cards) + nodeWithCards("b", cards) + heldClaim("c", "b", "gpu-0") +
          workload("Deployment", "w", 3, "cpu: 30", {sharing("c")}) + users("own", 2, kWholeCard)));
  EXPECT_EQ(at(result, "nodes"), R"({"l4":1})");
  EXPECT_EQ(at(result, "placements/1/node"), "b");
  EXPECT_EQ(at(result, "placements/2/node"), "a");
  EXPECT_EQ(at(result, "unplaced/0/count"), "1");
}

TEST_F(EstimateWithDevices, ADaemonSetsClaimIsOverheadUnlessItIsAdminAccess) {
  const auto nodesBeside = [&](const std::string& more) {
    const std::string monitor = claimTemplate("m", exactly(kWholeCard + more)) +
                                workload("DaemonSet", "m", 0, "", {fromTemplate("m")});
    return run(monitor + users("w", 12, kWholeCard)).bill.totalNodes;
  };
  EXPECT_EQ(nodesBeside(""), 4);
  EXPECT_EQ(nodesBeside(", allocationMode: All, adminAccess: true"), 3);
}

TEST_F(EstimateWithDevices, ABoundPodTakesDevicesThoughTheDumpLacksItsClaim) {
  EXPECT_EQ(run(nodeWithCards("a", "model: L4, count: 1, expose: dra") + users("w", 1, kWholeCard) +
                pod("old", "", {"nodeName: a, " + fromTemplate("w")}))
                .bill.totalNodes,
            1);
  EXPECT_THAT(warnings.all(),
              ElementsAre(HasSubstr("no allocated ResourceClaim for default/old on a")));
}

}  // namespace
}  // namespace gpuscale::test
