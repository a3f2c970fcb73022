#include "test/support/devices.h"

#include "kube/codec/codec.h"
#include "kwok/clock/virtual_clock.h"
#include "kwok/cluster/memory_cluster.h"
#include "provider/groups/reader.h"
#include "provider/provider.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using kube::Kind;

class DraGroups : public testing::Test {
 protected:
  /// Starts a provider, in place of the last one.
  void start() {
    provider.reset();
    provider = std::make_unique<provider::Provider>(clock, cluster, groupsOf(R"(
- {name: a, maxSize: 9, resources: {cpu: 8, memory: 8Gi}, gpu: {model: L4, count: 4, expose: dra}}
- name: b
  maxSize: 9
  resources: {cpu: 8, memory: 8Gi}
  gpu: {model: A30, count: 2, expose: dra, mig: {strategy: dynamic}}
  boot: {gpuDelay: 30s}
- {name: cpu, maxSize: 9, resources: {cpu: 8, memory: 8Gi}})"),
                                                    provider::ProviderOptions{.primes = true});
    provider->start(kwok::ignoreStatus);
    clock.runFor({});
  }

  std::vector<std::string> names(Kind kind) {
    std::vector<std::string> all;
    cluster.list(kind, [&](const kwok::Status&, const auto& objects) {
      for (const kube::ObjectPtr& object : objects) all.push_back(object->meta.name);
    });
    clock.runFor({});
    return all;
  }

  void remove(Kind kind, const std::string& name) {
    cluster.remove(*cluster.cached(kind, {"", name}), kwok::Cluster::Grace::kNone,
                   kwok::ignoreStatus);
    clock.runFor({});
  }

  /// One loop of an autoscaler, after `pause`. Returns the groups whose priming nodes it is shown.
  std::string loop(const std::string& caller, Duration pause = 1s) {
    clock.runFor(pause);
    provider->primer()->onRefresh(caller);
    clock.runFor({});
    std::string shown;
    for (const provider::Pool& pool : provider->pools())
      shown += provider->primer()->shows(caller, pool) ? pool.group().name : "";
    return shown;
  }

  kwok::VirtualClock clock;
  kwok::MemoryCluster cluster{clock};
  std::unique_ptr<provider::Provider> provider;
};

TEST_F(DraGroups, ANodeIsTaintedUntilItsSlicesAreThereAndTakesThemWithIt) {
  start();
  provider->find("b")->increase(1, kwok::ignoreStatus);
  const auto isTainted = [&] {
    return kube::as<kube::Node>(cluster.cached(Kind::kNode, {"", "b-0"}))
        ->hasTaint(kwok::kDevicesPendingTaint);
  };
  clock.runFor(29s);
  EXPECT_THAT(names(Kind::kResourceSlice), IsEmpty());
  EXPECT_TRUE(isTainted());

  start();
  clock.runFor(1s);
  EXPECT_THAT(names(Kind::kResourceSlice), SizeIs(3));
  EXPECT_FALSE(isTainted());

  provider->find("b")->remove({"gpuscale://b/b-0"}, kwok::ignoreStatus);
  clock.runFor({});
  EXPECT_THAT(names(Kind::kResourceSlice), IsEmpty());
}

TEST_F(DraGroups, WhatSomeoneDeletesIsMadeAgain) {
  start();
  provider->find("a")->increase(1, kwok::ignoreStatus);
  clock.runFor({});
  remove(Kind::kResourceSlice, "a-0-gpu.nvidia.com-00000");
  remove(Kind::kDeviceClass, "mig.nvidia.com");
  remove(Kind::kNode, "a-0");
  EXPECT_THAT(names(Kind::kDeviceClass),
              ElementsAre("gpu.nvidia.com", "mig.nvidia.com", "vfio.gpu.nvidia.com"));
  ASSERT_THAT(names(Kind::kResourceSlice), ElementsAre("a-0-gpu.nvidia.com-00000"));
  EXPECT_EQ(
      cluster.cached(Kind::kResourceSlice, {"", "a-0-gpu.nvidia.com-00000"})->controller()->uid,
      cluster.cached(Kind::kNode, {"", "a-0"})->meta.uid);
}

TEST_F(DraGroups, OthersClassesAndSlicesAreLeftAlone) {
  for (const auto& object : objectsOf(slice("gone", "nic.io", "devices: []") +
                                      "---\n{apiVersion: resource.k8s.io/v1, kind: DeviceClass, "
                                      "metadata: {name: gpu.nvidia.com}}")) {
    cluster.create(object, kwok::ignoreReply);
  }
  start();
  EXPECT_THAT(names(Kind::kResourceSlice), ElementsAre("gone-nic.io"));
  EXPECT_THAT(
      kube::as<kube::DeviceClass>(cluster.cached(Kind::kDeviceClass, {"", "gpu.nvidia.com"}))
          ->selectors,
      IsEmpty());
}

TEST_F(DraGroups, EachAutoscalerIsShownThePrimingNodesForThreeLoopsOnceTheyHaveSettled) {
  start();
  EXPECT_THAT(names(Kind::kNode), IsEmpty());
  for (const char* caller : {"first", "restarted"}) {
    EXPECT_EQ(loop(caller), "");
    EXPECT_THAT(names(Kind::kNode), ElementsAre("a-primer", "b-primer"));
    EXPECT_EQ(loop(caller, 25ms), "");
    EXPECT_EQ(loop(caller), "ab");
    EXPECT_EQ(provider->primer()->shownOwnerOf(caller, "gpuscale://b/b-primer"),
              provider->find("b"));
    EXPECT_EQ(provider->primer()->shownOwnerOf("bystander", "gpuscale://b/b-primer"), nullptr);
    EXPECT_EQ(loop(caller), "ab");
    EXPECT_EQ(loop(caller), "ab");
    EXPECT_EQ(loop(caller), "");
    EXPECT_EQ(loop(caller), "");
    EXPECT_THAT(names(Kind::kNode), IsEmpty());
    EXPECT_THAT(names(Kind::kResourceSlice), IsEmpty());
  }
}

TEST_F(DraGroups, PrimingNodesOutliveNeitherASilentCallerNorACrash) {
  start();
  loop("gone");
  clock.runFor(10min);
  EXPECT_THAT(names(Kind::kNode), IsEmpty());

  loop("there");
  EXPECT_THAT(names(Kind::kNode), SizeIs(2));
  start();
  EXPECT_THAT(names(Kind::kNode), IsEmpty());
  EXPECT_THAT(names(Kind::kResourceSlice), IsEmpty());
}

TEST(Templates, BringAnyDriversDevicesAndClassesInTheLayoutOfAnotherVersion) {
  TempDir dir;
  dir.write(
      "node.yaml",
      nodeWithCards("old", "model: A30, count: 2, expose: dra, mig: {strategy: dynamic}", 34) +
          heldClaim("busy", "old", "gpu-0-mig-4g24gb-0-0") +
          slice("old", "nic.io", "devices: [{name: port}]") +
          "---\n{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: nic}}\n");
  Warnings warnings;
  const provider::NodeGroups file = provider::readNodeGroups(dir.write("groups.yaml", groupFile(R"(
- {name: same, maxSize: 1, template: node.yaml}
- {name: other, maxSize: 1, template: node.yaml, gpu: {model: T4, count: 1}})")),
                                                             warnings);

  const auto slices =
      file.groups[0].makeDevices({36}, gpu::NodeDevices::Uuids::kUnique).slicesFor("new");
  ASSERT_THAT(slices, SizeIs(4));
  EXPECT_EQ(at(kube::encode(*slices[0]), "spec/pool"),
            R"({"name":"new","generation":1,"resourceSliceCount":3})");
  EXPECT_EQ(slices[2]->content->devices.at(0).attributes.at("parentUUID").text,
            gpu::cardUuid("new", 1));
  EXPECT_EQ(slices[3]->pool.toString(), "nic.io/new");
  EXPECT_EQ(file.cardsOf(file.groups[0]), 2);
  EXPECT_THAT(file.groups[1].pools,
              ElementsAre(testing::Field(&gpu::DevicePool::driver, "nic.io")));
  EXPECT_EQ(file.deviceClasses().at(0)->meta.name, "nic");
}

}  // namespace
}  // namespace gpuscale::test
