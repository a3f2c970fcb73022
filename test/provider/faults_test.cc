#include <fmt/format.h>

#include "base/document/reader.h"
#include "gpu/volcano.h"
#include "kube/small_kinds.h"
#include "kwok/broken_node.h"
#include "kwok/clock/virtual_clock.h"
#include "kwok/cluster/memory_cluster.h"
#include "kwok/kubelet/node_keeper.h"
#include "kwok/metrics/volcano_units.h"
#include "provider/provider.h"
#include "test/support/inputs.h"

namespace gpuscale::test {
namespace {

using provider::FaultKind;

class Faults : public testing::Test {
 protected:
  /// Starts a provider of the group "g", in place of the last one.
  void start(const std::string& faults, const std::string& more = "gpu: {model: T4, count: 4}",
             std::uint64_t seed = 1) {
    const auto hear = [this](const provider::Strike& strike) { strikes.push_back(strike.message); };
    provider_.reset();
    provider_ = std::make_unique<provider::Provider>(
        clock, cluster,
        groupsOf(fmt::format("- {{name: g, maxSize: 1000, resources: {{cpu: 8, memory: 8Gi}}, "
                             "boot: {{delay: 1m}}, faults: [{}], {}}}",
                             faults, more)),
        provider::ProviderOptions{.seed = seed, .observer = {hear}});
    provider_->start(kwok::ignoreStatus);
    clock.runFor({});
  }

  provider::Pool& pool() { return provider_->pools().front(); }

  kwok::Status await(const std::function<void(kwok::Done)>& action) {
    kwok::Status outcome{kwok::Status::Code::kUnavailable};
    action([&](const kwok::Status& status) { outcome = status; });
    clock.runFor({});
    return outcome;
  }

  /// The error, if any. Its nodes have had their time afterwards.
  std::string grow(std::int64_t delta) {
    std::string error = await([&](const auto& done) { pool().increase(delta, done); }).message;
    clock.runFor(1min);
    return error;
  }

  std::string add(const std::string& yaml) {
    const Document fault = readDocument(yaml, {"fault"});
    return await([&](const auto& done) {
             pool().faults().add(provider::decodeFault(Field(fault)), done);
           })
        .message;
  }

  void clear(FaultKind kind) {
    EXPECT_TRUE(await([&](const auto& done) { pool().faults().clear(kind, done); }).ok());
  }

  /// A letter for each instance: running, creating, or out of stock.
  std::string states() {
    std::string letters;
    for (const provider::Instance& instance : pool().instances()) {
      const char waiting = instance.isOutOfStock ? 'x' : 'c';
      letters += instance.state == provider::Instance::State::kRunning ? 'r' : waiting;
    }
    return letters;
  }

  kube::NodePtr nodeNamed(const std::string& name) {
    return kube::as<kube::Node>(cluster.cached(kube::Kind::kNode, {"", name}));
  }

  std::int64_t allocatable(const std::string& node, const char* resource = "nvidia.com/gpu") {
    return kube::quantityOf(nodeNamed(node)->allocatable, resource).value();
  }

  std::vector<std::string> devices() {
    std::vector<std::string> names;
    cluster.list(kube::Kind::kResourceSlice, [&](const kwok::Status&, const auto& slices) {
      for (const kube::ObjectPtr& slice : slices) {
        for (const kube::Device& device : kube::as<kube::ResourceSlice>(slice)->content->devices)
          names.push_back(device.name);
      }
    });
    clock.runFor({});
    return names;
  }

  kwok::VirtualClock clock;
  kwok::MemoryCluster cluster{clock};
  std::vector<std::string> strikes;

 private:
  std::unique_ptr<provider::Provider> provider_;
};

TEST_F(Faults, AStockoutFailsTheInstancesBeyondItsCapacityWhileItLasts) {
  start("{kind: stockout, from: 10m, for: 1h, capacity: 3}");
  grow(1);
  clock.runFor(10min);
  grow(4);
  EXPECT_EQ(states(), "rrrxx");
  EXPECT_THAT(strikes, ElementsAre("2 of 4 new instances can't be had"));
  await([&](const auto& done) { pool().remove({"gpuscale://g/g-0", "gpuscale://g/g-3"}, done); });
  grow(2);
  EXPECT_EQ(states(), "rrxrx");
  clock.runFor(1h);
  grow(1);
  EXPECT_EQ(states(), "rrxrxr");
}

TEST_F(Faults, AQuotaRefusesTheWholeCall) {
  start("{kind: quota, capacity: 3}");
  EXPECT_EQ(grow(2), "");
  EXPECT_EQ(grow(2), "g has 2 instances; 2 more would exceed its quota of 3");
  EXPECT_EQ(grow(1), "");
  EXPECT_EQ(states(), "rrr");
}

TEST_F(Faults, AnInstanceKeepsItsFateAfterTheFaultAndAcrossARestart) {
  const std::string faults =
      "{kind: neverRegister, for: 1m}, {kind: neverReady, for: 2m}, {kind: noGpus, for: 3m}";
  const kwok::NodeKeeper kubelet(clock, cluster);
  start(faults);
  for (int i = 0; i < 4; ++i) grow(1);
  cluster.remove(*nodeNamed("g-1"), kwok::Cluster::Grace::kNone, kwok::ignoreStatus);
  start(faults);
  clock.runFor(1h);
  EXPECT_EQ(states(), "crrr");
  EXPECT_FALSE(nodeNamed("g-1")->isReady());
  EXPECT_TRUE(nodeNamed("g-1")->hasTaint(kube::kNotReadyTaint));
  EXPECT_TRUE(nodeNamed("g-2")->isReady());
  EXPECT_EQ(allocatable("g-2"), 0);
  EXPECT_EQ(allocatable("g-3"), 4);
}

TEST_F(Faults, ADraNodeWithNoGpusGetsNoSlices) {
  start("{kind: noGpus}", "gpu: {model: T4, count: 2, expose: dra}");
  grow(1);
  EXPECT_THAT(devices(), IsEmpty());
  EXPECT_TRUE(nodeNamed("g-0")->hasTaint(kwok::kDevicesPendingTaint));
}

TEST_F(Faults, TimeCountsFromTheFirstLoadAndAnewForAFaultThatIsEdited) {
  start("{kind: quota, from: 10m}");
  clock.runFor(9min);
  start("{kind: rpcError}, {kind: quota, from: 10m}");
  EXPECT_EQ(grow(1), "");
  EXPECT_THAT(grow(1), HasSubstr("quota"));
  start("{kind: quota, from: 2m}");
  EXPECT_EQ(grow(1), "");
}

TEST_F(Faults, WhatIsAddedOrClearedStaysSoAcrossARestart) {
  start("{kind: quota}");
  clear(FaultKind::kQuota);
  EXPECT_EQ(add("{kind: stockout, capacity: 5}"), "");
  EXPECT_EQ(add("{kind: stockout, capacity: 1, probability: 0.999999999}"), "");
  start("{kind: quota}");
  EXPECT_EQ(grow(2), "");
  clear(FaultKind::kStockout);
  grow(1);
  EXPECT_EQ(states(), "rxr");
  start("", "minSize: 0");
  EXPECT_EQ(add("{kind: gpuFailure}"), "g has no GPUs, so it can't have gpuFailure");
}

TEST_F(Faults, AProbabilityHitsThatShareAndTheSeedSaysWhom) {
  std::vector<std::string> outcomes;
  for (const std::uint64_t seed : {1, 2, 1}) {
    start("{kind: stockout, probability: 0.3}", "minSize: 0", seed);
    grow(1000);
    outcomes.push_back(states());
    EXPECT_NEAR(std::ranges::count(outcomes.back(), 'x'), 300, 50);
    std::vector<std::string> all;
    for (const provider::Instance& instance : pool().instances())
      all.push_back(instance.providerId);
    await([&](const auto& done) { pool().remove(all, done); });
    cluster.remove(*cluster.cached(kube::Kind::kConfigMap, {"kube-system", "gpuscale-g"}),
                   kwok::Cluster::Grace::kNone, kwok::ignoreStatus);
  }
  EXPECT_NE(outcomes[0], outcomes[1]);
  EXPECT_EQ(outcomes[0], outcomes[2]);
}

TEST_F(Faults, APreemptAtAMomentStrikesOnceEvenIfTheDaemonWasDownThen) {
  start("{kind: preempt, from: 10m}", "minSize: 2");
  clock.runFor(10min);
  EXPECT_EQ(states(), "");
  EXPECT_THAT(strikes, ElementsAre("g-0 is preempted", "g-1 is preempted"));
  grow(1);
  start("{kind: preempt, from: 10m}", "minSize: 2");
  clock.runFor(1h);
  EXPECT_EQ(states(), "r");
}

TEST_F(Faults, WhileAPreemptLastsNewNodesLiveForItsDelay) {
  start("{kind: preempt, for: 20m, delay: 10m}");
  grow(1);
  clock.runFor(10min - 1s);
  EXPECT_EQ(states(), "r");
  grow(1);
  EXPECT_EQ(nodeNamed("g-0"), nullptr);
  clock.runFor(1h);
  EXPECT_EQ(states(), "r");
}

TEST_F(Faults, EachPreemptByCommandDrawsAnew) {
  start("", "initialSize: 400");
  add("{kind: preempt, probability: 0.5}");
  clock.runFor(1s);
  add("{kind: preempt, probability: 0.5}");
  EXPECT_NEAR(pool().targetSize(), 100, 30);
}

TEST_F(Faults, AFailedCardLeavesTheAllocatableAndComesBack) {
  start("{kind: gpuFailure, from: 1m, for: 1m}",
        "minSize: 1, gpu: {model: A100-40GB, count: 4, mig: {strategy: mixed, profiles: {3g.20gb: "
        "2}}}");
  clock.runFor(1min);
  EXPECT_EQ(allocatable("g-0", "nvidia.com/mig-3g.20gb"), 6);
  EXPECT_EQ(nodeNamed("g-0")->capacity.at("nvidia.com/mig-3g.20gb").value(), 8);
  EXPECT_TRUE(kube::isTrue(nodeNamed("g-0")->conditions, kwok::kCardCondition));
  EXPECT_THAT(strikes, ElementsAre("GPU 3 of g-0 has failed"));
  clock.runFor(1min);
  EXPECT_EQ(allocatable("g-0", "nvidia.com/mig-3g.20gb"), 8);
  EXPECT_FALSE(kwok::showsFailedCard(*nodeNamed("g-0")));
}

TEST_F(Faults, AFailedCardLeavesItsSlicesWithAllItsInstances) {
  const std::string cards =
      "minSize: 1, gpu: {model: A100-40GB, count: 2, expose: dra, mig: {strategy: dynamic}}";
  start("", cards);
  add("{kind: gpuFailure}");
  EXPECT_THAT(devices(), AllOf(SizeIs(25), testing::Each(testing::StartsWith("gpu-0"))));
  start("", cards);
  EXPECT_THAT(devices(), SizeIs(25));
  clear(FaultKind::kGpuFailure);
  EXPECT_THAT(devices(), SizeIs(50));
}

TEST_F(Faults, VolcanoSeesAFailedCardUnderBothItsPlugins) {
  const auto usableCards = [&](const std::string& name) {
    const auto cards = gpu::sharedCardsOf(*nodeNamed(name)).value_or(gpu::SharedCards()).cards;
    return std::ranges::count_if(cards, [](const gpu::SharedCard& card) { return card.slots > 0; });
  };
  for (const auto& [name, exposure] : {std::pair("g-0", "volcano"), {"g-1", "volcano-vgpu"}}) {
    start("", fmt::format("gpu: {{model: T4, count: 3, expose: {}}}", exposure));
    grow(1);
    add("{kind: gpuFailure}");
    EXPECT_EQ(usableCards(name), 2);
    clear(FaultKind::kGpuFailure);
    EXPECT_EQ(usableCards(name), 3);
  }
}

TEST_F(Faults, AVgpuCardThatHasFailedIsNoUnitForPodsToBeSeatedOn) {
  start("", "gpu: {model: T4, count: 3, expose: volcano-vgpu}");
  grow(1);
  add("{kind: gpuFailure}");
  const kube::NodePtr broken = nodeNamed("g-0");
  const gpu::SharedCards shared = gpu::sharedCardsOf(*broken).value_or(gpu::SharedCards());
  const gpu::Cards known = pool().group().cards.value_or(gpu::Cards());
  EXPECT_THAT(kwok::VolcanoUnits().read(*broken, shared, {}, &known), SizeIs(2));
}

TEST_F(Faults, CallFaultsHitTheResizesUnlessTheyNameOthers) {
  start("{kind: rpcError}, {kind: rpcDelay, delay: 3s, rpcs: [Nodes, NodeGroupDeleteNodes]}");
  provider::Injector& faults = pool().faults();
  EXPECT_FALSE(faults.onCall(provider::kIncreaseSize).failure.ok());
  EXPECT_EQ(faults.onCall(provider::kIncreaseSize).delay, 0s);
  EXPECT_EQ(faults.onCall(provider::kDeleteNodes).delay, 3s);
  EXPECT_EQ(faults.onCall("NodeGroupNodes").delay, 3s);
  EXPECT_TRUE(faults.onCall("NodeGroupNodes").failure.ok());
}

TEST(Record, ReadsTheStoredFormOfFaults) {
  const kube::StringMap data = {
      {"version", "1"},
      {"instances", "0-5"},
      {"nextNumber", "6"},
      {"requests", ""},
      {"fates", "stockout=1-2,4;noGpus=5"},
      {"faults",
       R"([{"fault":{"kind":"preempt","from":"10m","probability":0.25},"origin":"2026-01-01T00:00:00.000000Z","source":"file","struck":true}])"}};
  const provider::Record record = provider::Record::decode(data).value_or(provider::Record());
  EXPECT_EQ(record.fateOf(4), FaultKind::kStockout);
  EXPECT_EQ(record.faults.at(0).start(), kwok::VirtualClock::kStart + 10min);
  EXPECT_EQ(record.encode().entries(), data.entries());
  for (const auto& [key, damaged] :
       {std::pair("fates", "stockout=6"), {"fates", "flood=1"}, {"faults", "[{}]"}}) {
    kube::StringMap edited = data;
    edited.set(key, damaged);
    EXPECT_FALSE(provider::Record::decode(edited)) << damaged;
  }
}

}  // namespace
}  // namespace gpuscale::test
