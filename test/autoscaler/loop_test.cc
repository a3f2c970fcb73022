// What the loop does in states that no scenario can bring about.

#include "autoscaler/loop/loop.h"

#include "kube/small_kinds.h"
#include "kwok/clock/virtual_clock.h"
#include "kwok/cluster/memory_cluster.h"
#include "test/support/devices.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using kube::Kind;
using Part = kwok::Cluster::Part;

class Loop : public testing::Test {
 protected:
  Loop() {
    provider_.start(kwok::ignoreStatus);
    clock.runFor({});
  }

  void start(const std::vector<std::string>& flags = {}) {
    autoscaler::LoopOptions options{
        .narrator = [this](autoscaler::Topic /*topic*/, const std::string& line) {
          story.push_back(line);
        }};
    Warnings warnings;
    applyFlags(flags, options.settings, warnings);
    loop_.emplace(clock, cluster, provider_, options).start();
  }

  void create(const std::string& yaml) {
    for (const auto& object : objectsOf(yaml)) cluster.create(object, kwok::ignoreReply);
  }

  void createUnschedulablePod(const std::string& more = "priority: 0") {
    create(pod("p", "cpu: 2", {kToleratesKwok + (", " + more)}) +
           "status: {conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]}");
  }

  template <typename T>
  void edit(Kind kind, const kube::Key& key, const std::function<void(T&)>& change) {
    const auto before = kube::as<T>(cluster.cached(kind, key));
    const auto after = kube::copyOf(*before);
    change(*after);
    cluster.update(before, after, Part::kMetadataAndSpec, kwok::ignoreReply);
  }

  provider::Pool& pool(const char* name) { return *provider_.find(name); }

  kwok::VirtualClock clock;
  kwok::MemoryCluster cluster{clock};
  std::vector<std::string> story;

 private:
  provider::Provider provider_{clock, cluster, groupsOf(R"(
- {name: snug, maxSize: 5, resources: {cpu: 2, memory: 1Gi}}
- {name: roomy, maxSize: 5, resources: {cpu: 8, memory: 1Gi}}
- {name: tiny, minSize: 1, maxSize: 5, resources: {cpu: 1, memory: 1Gi}, boot: {delay: 1m}})")};
  std::optional<autoscaler::Loop> loop_;
};

TEST_F(Loop, AGroupThatCannotGrowIsBackedOffEverLongerAndAnotherStepsIn) {
  edit<kube::ConfigMap>(Kind::kConfigMap, {"kube-system", "gpuscale-snug"},
                        [](auto& record) { record.data = {}; });
  start();
  createUnschedulablePod("nodeSelector: {kubernetes.io/hostname: snug-template}");
  clock.runFor(1h);
  for (const char* length : {"5m", "10m", "20m", "30m"}) {
    EXPECT_THAT(
        story,
        Contains(HasSubstr(std::string("snug: backed off for ") + length + ", since")).Times(1));
  }

  cluster.remove(*cluster.cached(Kind::kPod, {"default", "p"}), kwok::Cluster::Grace::kNone,
                 kwok::ignoreStatus);
  createUnschedulablePod();
  clock.runFor(1min);
  EXPECT_EQ(pool("roomy").targetSize(), 1);
}

TEST_F(Loop, NothingIsBoughtForAnExpendablePod) {
  start();
  createUnschedulablePod("priority: -11");
  clock.runFor(1h);
  EXPECT_EQ(pool("snug").targetSize(), 0);
}

TEST_F(Loop, NothingIsBoughtForAPodWhoseClaimIsAllocatedBeforeItsStatusSaysSo) {
  createUnschedulablePod();
  const auto served = parse<kube::ResourceClaim>(heldClaim("made", "some-node", "gpu-0"));
  served->meta.annotations.set("resource.kubernetes.io/extended-resource-claim", "true");
  served->reservedFor = {
      {.name = "p", .uid = cluster.cached(Kind::kPod, {"default", "p"})->meta.uid}};
  cluster.create(served, kwok::ignoreReply);
  start();
  clock.runFor(1min);
  EXPECT_EQ(pool("snug").targetSize(), 0);
  cluster.remove(*served, kwok::Cluster::Grace::kNone, kwok::ignoreStatus);
  clock.runFor(1min);
  EXPECT_EQ(pool("snug").targetSize(), 1);
}

TEST_F(Loop, ItStopsWhileMostNodesAreBroken) {
  create(node("a", "") + node("b", "") + node("c", "") + node("d", ""));
  clock.runFor(15min);
  start();
  createUnschedulablePod();
  clock.runFor(1h);
  EXPECT_THAT(story, ElementsAre(HasSubstr("too many nodes are unready")));

  edit<kube::Node>(Kind::kNode, {"", "a"}, [&](auto& broken) { broken.markHealthy(clock.now()); });
  clock.runFor(1min);
  EXPECT_EQ(pool("snug").targetSize(), 1);
}

TEST_F(Loop, ANodeThatAnEarlierAutoscalerLeftTaintedGoesBackIntoService) {
  edit<kube::Node>(Kind::kNode, {"", "tiny-0"}, [](auto& left) {
    left.taints.push_back({kube::kToBeDeletedTaint, "1", kube::kNoSchedule});
    left.unschedulable = true;
  });
  start();
  clock.runFor(1min);
  const auto released = kube::as<kube::Node>(cluster.cached(Kind::kNode, {"", "tiny-0"}));
  EXPECT_FALSE(released->hasTaint(kube::kToBeDeletedTaint));
  EXPECT_FALSE(released->unschedulable);
}

TEST_F(Loop, AGroupIsRaisedToItsMinimumOnlyWhenThatIsAskedFor) {
  pool("tiny").increase(1, kwok::ignoreStatus);
  pool("tiny").remove({"gpuscale://tiny/tiny-0"}, kwok::ignoreStatus);
  pool("tiny").withdraw(1, kwok::ignoreStatus);
  start();
  clock.runFor(1h);
  EXPECT_EQ(pool("tiny").targetSize(), 0);
  start({"--enforce-node-group-min-size"});
  clock.runFor(1h);
  EXPECT_EQ(pool("tiny").targetSize(), 1);
}

}  // namespace
}  // namespace gpuscale::test
