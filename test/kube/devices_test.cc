#include "test/support/devices.h"

#include <fmt/format.h>

#include "base/document/writer.h"
#include "kube/codec/codec.h"
#include "kube/devices/layout.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"
#include "test/support/random_devices.h"

namespace gpuscale::test {
namespace {

using kube::Quantity;

std::string inVersion(const std::string& version, std::string yaml) {
  return yaml.replace(yaml.find("/v1\n"), 3, '/' + version);
}

std::string specOf(const std::string& yaml) {
  return at(kube::encode(*objectsOf(yaml).at(0)), "spec");
}

TEST(Claims, ReadTheSameInEveryVersion) {
  const std::string fields = mig("1g.5gb") + ", count: 2, adminAccess: true";
  const std::string v1 = claim("c", exactly(fields));
  EXPECT_THAT(specOf(v1), HasSubstr(R"("count":2,"adminAccess":true)"));
  EXPECT_EQ(specOf(inVersion("v1beta2", v1)), specOf(v1));
  EXPECT_EQ(specOf(inVersion("v1beta1", claim("c", "requests: [{name: r, " + fields + "}]"))),
            specOf(v1));

  const std::string alternatives =
      claim("c", "requests: [{name: r, firstAvailable: [{name: a, deviceClassName: x}]}]");
  EXPECT_EQ(specOf(inVersion("v1beta1", alternatives)), specOf(alternatives));
  EXPECT_EQ(
      specOf(inVersion(
          "v1beta1", slice("n", "d", "devices: [{name: a, basic: {attributes: {x: {int: 1}}}}]"))),
      specOf(slice("n", "d", "devices: [{name: a, attributes: {x: {int: '1'}}}]")));
}

TEST(Claims, BadOnesAreRefusedByField) {
  const std::string one = exactly(kWholeCard);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {claim("c", "requests: [{name: r, deviceClassName: x}]"),
       "test.yaml:5: spec.devices.requests[0]: expected either `exactly`"},
      {inVersion("v1beta1", claim("c", one)), "either deviceClassName or firstAvailable"},
      {claim("c", exactly("count: 1")), "exactly.deviceClassName"},
      {claim("c", exactly("deviceClassName: x, allocationMode: All, count: 2")),
       "expected no count"},
      {claim("c", one + ", constraints: [{matchAttribute: numa}]"), "a name with its domain"},
      {claim("c", one + ", constraints: [{requests: [q], matchAttribute: a/b}]"),
       "there is no request \"q\""},
      {pod("p", "", {"resourceClaims: [{name: gpu}]"}), "either resourceClaimName or"},
      {slice("n", "d", "devices: [{name: a, attributes: {x: 1}}]"), "one typed value"},
      {slice("n", "d", "devices: [{name: a, capacity: {memory: 1Gi}}]"), "under `value`"},
      {slice("n", "d", "devices: [{name: gpu.0}]"), "devices[0].name"}};
  for (const auto& [yaml, message] : cases)
    EXPECT_THAT(errorOf([&] { objectsOf(yaml); }), HasSubstr(message));
}

TEST(Slices, WhatIsNotModelledIsNamed) {
  Warnings warnings;
  kube::parseManifests(R"(
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: s}
spec:
  driver: d
  pool: {name: p, resourceSliceCount: 1}
  allNodes: true
  devices: [{name: a, bindingConditions: [x], attributes: {l: {ints: [1]}}}])",
                       "s.yaml", warnings);
  EXPECT_THAT(warnings.all(), ElementsAre(HasSubstr("allNodes"), HasSubstr("bindingConditions"),
                                          HasSubstr("a list")));
}

TEST(DeviceObjects, SurviveBeingWrittenAndRead) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Random random(seed);
    const auto made = randomSlice("a", random);
    const RandomPod user = randomPod("p", *made, "", random);
    std::vector<kube::ObjectPtr> objects = {made, user.pod};
    objects.insert(objects.end(), user.claims.begin(), user.claims.end());
    const std::string yaml = toYaml(kube::encodeList(objects));
    EXPECT_EQ(toYaml(kube::encodeList(objectsOf(yaml))), yaml) << "seed " << seed;
  }
}

TEST(Capacity, ARequestIsRoundedUpByThePolicy) {
  const auto consumed = [](const kube::RequestPolicy& policy, std::int64_t request) {
    const Quantity requested(request);
    const kube::Capacity capacity{Quantity(100),
                                  std::make_shared<const kube::RequestPolicy>(policy)};
    return capacity.consumedBy(request == 0 ? nullptr : &requested).value_or(Quantity(-1)).value();
  };
  const kube::RequestPolicy range{Quantity(10), {}, Quantity(10), Quantity(30), Quantity(8)};
  const kube::RequestPolicy list{Quantity(2), {Quantity(2), Quantity(5)}};
  EXPECT_THAT((std::array{consumed(range, 0), consumed(range, 1), consumed(range, 11),
                          consumed(range, 26), consumed(range, 27)}),
              ElementsAre(10, 10, 18, 26, -1));
  EXPECT_THAT((std::array{consumed(list, 0), consumed(list, 3), consumed(list, 6)}),
              ElementsAre(2, 5, -1));
  EXPECT_EQ(kube::Capacity{Quantity(7)}.consumedBy(nullptr), Quantity(7));
}

/// `sets` counter sets of `counters` each, with `devices` devices on each that take one of all.
kube::SliceContent partitionable(int sets, int counters, int devices) {
  kube::SliceContent pool;
  for (int i = 0; i < sets; ++i) {
    kube::CounterSet& set =
        pool.counterSets.emplace_back(kube::CounterSet{fmt::format("set-{}", i)});
    for (int j = 0; j < counters; ++j) set.counters[fmt::format("c{}", j)] = Quantity(1);
    for (int j = 0; j < devices; ++j)
      pool.devices.push_back({.name = fmt::format("d-{}-{}", i, j), .consumes = {set}});
  }
  return pool;
}

/// "sets+devices" for each slice.
std::string layoutOf(const kube::SliceContent& pool, int minor) {
  std::string text;
  for (const kube::SliceContentPtr& part : kube::splitPool(pool, {minor})) {
    text += fmt::format("{}+{} ", part->counterSets.size(), part->devices.size());
  }
  return text;
}

TEST(Layout, FollowsTheVersionAndItsLimits) {
  EXPECT_EQ(layoutOf(partitionable(2, 3, 70), 34), "1+70 1+70 ");
  EXPECT_EQ(layoutOf(partitionable(2, 3, 70), 35), "2+0 0+64 0+6 0+64 0+6 ");
  EXPECT_THAT(layoutOf(partitionable(9, 1, 1), 36), testing::StartsWith("8+0 1+0 0+1 "));
  EXPECT_EQ(layoutOf({std::vector<kube::Device>(130)}, 36), "0+128 0+2 ");
  EXPECT_EQ(layoutOf({}, 36), "0+0 ");

  kube::SliceContent linked = partitionable(3, 20, 1);
  linked.devices[0].consumes.push_back(linked.counterSets[2]);
  EXPECT_EQ(layoutOf(linked, 35), "3+0 0+2 0+1 ");
  EXPECT_THAT(errorOf([&] { layoutOf(linked, 34); }),
              HasSubstr("40 counters must be in one slice"));
  EXPECT_THAT(errorOf([&] { layoutOf(partitionable(1, 16, 65), 34); }),
              HasSubstr("1.34 allows 1024"));
}

kube::SliceContent merged(const std::vector<kube::SliceContent>& contents, std::int64_t count) {
  kube::CurrentPool pool{{"d", "n"}};
  for (const kube::SliceContent& content : contents) {
    const auto made = std::make_shared<kube::ResourceSlice>();
    made->sliceCount = count;
    made->content = std::make_shared<const kube::SliceContent>(content);
    pool.slices.push_back(made);
  }
  return kube::mergePool(pool);
}

TEST(Layout, SetsOfOneNameInTwoOldSlicesStayTwoSets) {
  kube::SliceContent second = partitionable(1, 1, 1);
  second.devices[0].name = "other";
  const kube::SliceContent all = merged({partitionable(1, 1, 1), second}, 2);
  EXPECT_NE(all.devices.at(0).consumes.at(0).name, all.devices.at(1).consumes.at(0).name);
  EXPECT_EQ(layoutOf(all, 34), "1+1 1+1 ");
}

TEST(Layout, ABrokenPoolSaysWhatIsWrong) {
  const kube::SliceContent whole = partitionable(1, 1, 1);
  EXPECT_THAT(errorOf([&] { merged({whole}, 2); }),
              HasSubstr("has 1 of its resourceSliceCount of 2"));
  EXPECT_THAT(errorOf([&] { merged({whole, whole}, 2); }), HasSubstr("has the device d-0-0 twice"));
  EXPECT_THAT(errorOf([&] { merged({{whole.devices}}, 1); }),
              HasSubstr("has no counter set set-0"));
}

TEST(Layout, DroppedFieldsPointToTheirGates) {
  kube::SliceContent sent = partitionable(1, 1, 1);
  EXPECT_THAT(kube::gatesThatDropped(sent, sent), IsEmpty());
  sent.devices[0].isShareable = true;
  sent.devices[0].taints = {{"hot"}};
  EXPECT_THAT(kube::gatesThatDropped(sent, {{{"d-0-0"}}}),
              ElementsAre("DRAPartitionableDevices", "DRAConsumableCapacity", "DRADeviceTaints"));
}

}  // namespace
}  // namespace gpuscale::test
