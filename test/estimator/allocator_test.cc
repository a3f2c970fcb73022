#include <fmt/format.h>

#include "estimator/devices/device_book.h"
#include "estimator/filters.h"
#include "test/support/devices.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

constexpr const char* kOneA100 =
    "model: A100-40GB, count: 1, expose: dra, mig: {strategy: dynamic}";
constexpr const char* kTwoA100s =
    "model: A100-40GB, count: 2, expose: dra, mig: {strategy: dynamic}";
constexpr const char* kAny = "deviceClassName: any";

class Allocator : public testing::Test {
 protected:
  void load(const std::string& yaml) {
    for (const auto& object : objectsOf(yaml)) {
      if (object->kind == kube::Kind::kNode) {
        snapshot.updateNode(nullptr, kube::as<kube::Node>(object));
      } else {
        snapshot.updateDevices(nullptr, object);
      }
    }
  }

  /// A node with these devices of some driver, and the class "any".
  void loadDevices(const std::string& spec) {
    load(node("a", "pods: 99") + slice("a", "x.io", spec) +
         "---\n{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: any}}\n");
  }

  estimator::ShapePtr shapeOf(const std::string& devices) {
    load(claimTemplate("t", devices));
    return snapshot.shapeOf(*parse<kube::Pod>(pod("p", "", {fromTemplate("t")})));
  }

  /// Puts a pod with this claim on the first node. Returns its devices, or why it has none.
  std::string place(const std::string& devices) {
    const estimator::ShapePtr shape = shapeOf(devices);
    if (!snapshot[0].room.fits(*shape)) return whyNot(snapshot[0], *shape, snapshot.resources());
    std::vector<std::string> names;
    for (const estimator::Grant& grant : snapshot.place(0, {shape, 1})) {
      names.push_back(snapshot[0].room.devices()->inventory().devices[grant.device].source->name);
    }
    return fmt::format("{}", fmt::join(names, " "));
  }

  std::int64_t capacityFor(const std::string& devices) {
    return capacityOf(snapshot[0], *shapeOf(devices));
  }

  static std::string where(const std::string& expression) {
    return fmt::format("{}, selectors: [{{cel: {{expression: \"{}\"}}}}]", kAny, expression);
  }

  estimator::Snapshot snapshot;
};

class AllocatorInLayout : public Allocator, public testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(Kubernetes, AllocatorInLayout, testing::Values(34, 35));

TEST_P(AllocatorInLayout, PartitionsThatOverlapExcludeEachOther) {
  load(nodeWithCards("a", kOneA100, GetParam()));
  EXPECT_EQ(capacityFor(exactly(mig("1g.5gb"))), 7);
  EXPECT_EQ(capacityFor(exactly(mig("1g.5gb+me"))), 1);
  {
    const estimator::Snapshot::Fork fork(snapshot);
    EXPECT_EQ(place(exactly(mig("4g.20gb"))), "gpu-0-mig-4g20gb-5-0");
    EXPECT_EQ(capacityFor(exactly(mig("7g.40gb"))), 0);
    EXPECT_EQ(place(exactly(mig("3g.20gb"))), "gpu-0-mig-3g20gb-9-4");
    EXPECT_EQ(capacityFor(exactly(mig("1g.5gb"))), 0);
  }
  EXPECT_EQ(capacityFor(exactly(mig("7g.40gb"))), 1);
}

TEST_F(Allocator, ALaterRequestMakesAnEarlierOneChooseAgain) {
  load(nodeWithCards("a", kTwoA100s));
  place(exactly(mig("2g.10gb")));
  EXPECT_EQ(
      place(fmt::format("requests: [{{name: a, exactly: {{{}}}}}, {{name: b, exactly: {{{}}}}}], "
                        "constraints: [{{matchAttribute: gpu.nvidia.com/parentUUID}}]",
                        mig("1g.5gb"), mig("4g.20gb"))),
      "gpu-1-mig-1g5gb-19-4 gpu-1-mig-4g20gb-5-0");
}

TEST_F(Allocator, DistinctDevicesDifferInTheAttribute) {
  load(nodeWithCards("a", kTwoA100s));
  const std::string apart = ", constraints: [{distinctAttribute: gpu.nvidia.com/parentUUID}]";
  EXPECT_EQ(place(exactly(mig("1g.5gb") + ", count: 2") + apart),
            "gpu-0-mig-1g5gb-19-0 gpu-1-mig-1g5gb-19-0");
  EXPECT_THAT(place(exactly(mig("1g.5gb") + ", count: 3") + apart),
              HasSubstr("break distinctAttribute gpu.nvidia.com/parentUUID"));
}

TEST_F(Allocator, AlternativesAreTriedInOrder) {
  loadDevices(
      "devices: [{name: small, attributes: {size: {int: 1}}}, {name: big, attributes: {size: {int: "
      "2}}}]");
  const std::string bigFirst =
      fmt::format("requests: [{{name: r, firstAvailable: [{{name: a, {}}}, {{name: b, {}}}]}}]",
                  where("device.attributes['x.io'].size > 1"), kAny);
  EXPECT_EQ(place(bigFirst), "big");
  EXPECT_EQ(place(bigFirst), "small");
  EXPECT_EQ(capacityFor(bigFirst), 0);
}

TEST_F(Allocator, AllMeansEveryDeviceAndAdminAccessReservesNone) {
  loadDevices("devices: [{name: a}, {name: b}]");
  const std::string all = std::string(kAny) + ", allocationMode: All";
  EXPECT_EQ(capacityFor(exactly(all)), 1);
  EXPECT_EQ(capacityFor(exactly(where("false") + ", allocationMode: All")), 0);
  EXPECT_EQ(place(exactly(kAny)), "a");
  EXPECT_EQ(capacityFor(exactly(all)), 0);
  EXPECT_EQ(place(exactly(all + ", adminAccess: true")), "a b");
  EXPECT_EQ(place(exactly(kAny)), "b");
}

TEST_F(Allocator, SharesAddUpToTheCapacityAndDrawCountersOnce) {
  loadDevices(R"(sharedCounters: [{name: s, counters: {c: {value: 1}}}], devices: [
      {name: a, allowMultipleAllocations: true, consumesCounters: [{counterSet: s, counters: {c: {value: 1}}}],
       capacity: {memory: {value: 24Gi, requestPolicy: {default: 24Gi, validRange: {min: 4Gi, step: 4Gi}}}}}])");
  const auto asking = [](const std::string& requests) {
    return exactly(fmt::format("{}, capacity: {{requests: {{{}}}}}", kAny, requests));
  };
  EXPECT_EQ(capacityFor(asking("")), 1);
  EXPECT_EQ(capacityFor(asking("memory: 5Gi")), 3);
  EXPECT_EQ(capacityFor(asking("cores: 1")), 0);
  EXPECT_THAT(place(asking("memory: 25Gi")),
              HasSubstr("a node has 0 (its devices have driver x.io and memory 24Gi)"));
}

TEST_F(Allocator, ATaintMustBeTolerated) {
  loadDevices(
      "devices: [{name: a, taints: [{key: hot, effect: NoExecute}]}, {name: b, taints: [{key: "
      "note, effect: None}]}]");
  const std::string both = std::string(kAny) + ", count: 2";
  EXPECT_EQ(
      place(exactly(both)),
      "claim gpu: needs 2 devices of class any, a node has 1 without the taint hot:NoExecute");
  EXPECT_EQ(place(exactly(both + ", tolerations: [{key: hot, operator: Exists}]")), "a b");
}

TEST_F(Allocator, ASelectorThatFailsCountsOnlyOnceItsDeviceIsReached) {
  loadDevices(
      "devices: [{name: a, attributes: {index: {int: 0}}}, {name: b}, {name: c, attributes: "
      "{index: {int: 0}}}]");
  const std::string byIndex = exactly(where("device.attributes['x.io'].index == 0"));
  EXPECT_EQ(place(byIndex), "a");
  EXPECT_THAT(place(byIndex),
              AllOf(HasSubstr("claim gpu: a selector fails on the device b"), HasSubstr("index")));
}

TEST_F(Allocator, WhatIsMissingIsNamed) {
  load(nodeWithCards("a", "model: L4, count: 40, expose: dra"));
  EXPECT_THAT(place(exactly("deviceClassName: nic")), HasSubstr("there is no DeviceClass nic"));
  EXPECT_THAT(place(exactly(std::string(kWholeCard) + ", count: 33")),
              HasSubstr("a claim can hold 32"));
  const estimator::ShapePtr lost =
      snapshot.shapeOf(*parse<kube::Pod>(pod("p", "", {fromTemplate("nope")})));
  EXPECT_FALSE(snapshot[0].room.fits(*lost));
  EXPECT_EQ(whyNot(snapshot[0], *lost, snapshot.resources()),
            "claim gpu: there is no ResourceClaimTemplate default/nope");
}

TEST_F(Allocator, AHopelessSearchEnds) {
  load(nodeWithCards("a", "model: A100-40GB, count: 8, expose: dra, mig: {strategy: dynamic}"));
  EXPECT_THAT(place(fmt::format("requests: [{{name: a, exactly: {{{}, count: 20}}}}, {{name: b, "
                                "exactly: {{{}, count: 6}}}}]",
                                mig("1g.5gb"), mig("7g.40gb"))),
              HasSubstr("given up"));
}

TEST_F(Allocator, ClaimsHoldTheirDevicesWhicheverEventComesFirst) {
  const kube::ObjectPtr held = objectsOf(heldClaim("c", "a", "gpu-0-mig-3g20gb-9-0")).at(0);
  snapshot.updateDevices(nullptr, held);
  load(nodeWithCards("a", kOneA100));
  EXPECT_EQ(capacityFor(exactly(mig("1g.5gb"))), 3);
  snapshot.updateDevices(held, nullptr);
  EXPECT_EQ(capacityFor(exactly(mig("1g.5gb"))), 7);
}

TEST_F(Allocator, DevicesStandForAnExtendedResourceOnlyWhereTheNodeLacksIt) {
  load(nodeWithCards("a", "model: L4, count: 4, expose: dra") +
       nodeWithCards("b", "model: L4, count: 2") +
       slice("b", "gpu.nvidia.com", "devices: [{name: gpu-0, attributes: {type: {string: gpu}}}]"));
  const auto capacity = [&](estimator::NodeId id, const std::string& limits) {
    return capacityOf(snapshot[id], *snapshot.shapeOf(*parse<kube::Pod>(pod("p", limits))));
  };
  EXPECT_EQ(capacity(0, "nvidia.com/gpu: 2"), 2);
  EXPECT_EQ(capacity(0, "deviceclass.resource.kubernetes.io/gpu.nvidia.com: 3"), 1);
  EXPECT_EQ(capacity(0, "amd.com/gpu: 1"), 0);
  EXPECT_EQ(capacity(1, kOneGpu), 2);
  load("{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu.nvidia.com}}");
  EXPECT_EQ(capacity(0, kOneGpu), 0);
}

TEST(Selectors, RunOnceForEachKindOfDevice) {
  estimator::Selectors selectors;
  const auto matches = [&](const std::string& expression) {
    int count = 0;
    for (const auto& object :
         objectsOf(nodeWithCards("a", kTwoA100s) + nodeWithCards("b", kTwoA100s))) {
      if (object->kind != kube::Kind::kResourceSlice) continue;
      for (const kube::Device& device : kube::as<kube::ResourceSlice>(object)->content->devices) {
        count += selectors.test({{{expression}}}, "gpu.nvidia.com", device).matches ? 1 : 0;
      }
    }
    return count;
  };
  EXPECT_EQ(matches("has(device.attributes['gpu.nvidia.com'].type) && "
                    "device.attributes['gpu.nvidia.com'].profile == '3g.20gb'"),
            8);
  EXPECT_EQ(selectors.evaluations(), 7);
  // One that may read anything can't be spared, and must still be right.
  EXPECT_EQ(matches("device.attributes['gpu.nvidia.com']['parent' + 'UUID'] == '" +
                    gpu::cardUuid("b", 1) + "'"),
            25);
}

TEST(Selectors, OneThatDoesNotCompileIsBadInputWithItsPlace) {
  const std::string yaml = claim(
      "c", exactly("deviceClassName: x, selectors: [{cel: {expression: device.name == 'a'}}]"));
  EXPECT_THAT(
      errorOf([&] { estimator::checkSelectors(objectsOf(yaml)); }),
      AllOf(
          HasSubstr(
              "test.yaml:5: spec.devices.requests[0].exactly.selectors[0].cel.expression: column"),
          HasSubstr("name")));
}

}  // namespace
}  // namespace gpuscale::test
