#include "utilization/planner.h"

#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

/// The node "n", which a bare pod keeps.
class Planner : public testing::Test {
 protected:
  Planner() {
    snapshot_.updateNode(nullptr, parse<kube::Node>(node("n", kGpuNode)));
    snapshot_.updatePod(nullptr, pin_);
  }

  void deleteThePod() {
    snapshot_.updatePod(pin_, nullptr);
    planner_.noteChange();
  }

  /// Runs a loop, and tells whether the node is then unneeded.
  bool loopAt(Duration time) {
    planner_.update([this](const kube::Node&) { return &group_; }, Time(time));
    return planner_.isUnneeded(0);
  }

  [[nodiscard]] std::optional<Time> deadlineAfter(Duration time) const {
    return planner_.nextDeadline(Time(time));
  }

 private:
  kube::PodPtr pin_ = parse<kube::Pod>(pod("pin", "", {"nodeName: n"}));
  estimator::Snapshot snapshot_;
  utilization::Guardians guardians_;
  utilization::GroupState group_{.size = 1};
  utilization::Planner planner_{snapshot_, guardians_, {}};
};

TEST_F(Planner, ABlockedNodeAsksForNoLoopYetKeepsTheRhythmOfItsRechecks) {
  EXPECT_FALSE(loopAt(0s));
  EXPECT_EQ(deadlineAfter(0s), std::nullopt);
  deleteThePod();
  EXPECT_FALSE(loopAt(62min));
  EXPECT_EQ(deadlineAfter(62min), Time(65min));
  EXPECT_TRUE(loopAt(65min));
}

TEST_F(Planner, ALoopThatComesAMomentLateStillRechecks) {
  EXPECT_FALSE(loopAt(0s));
  deleteThePod();
  EXPECT_FALSE(loopAt(10s));
  EXPECT_TRUE(loopAt(5min + 1ms));
}

/// Nodes of four GPUs. The pods of "a" and "b" can be moved, and "host" is too full to go.
class Promises : public testing::Test {
 protected:
  Promises() {
    guardians.controllers[{kube::Kind::kReplicaSet, {"default", "web"}}] =
        parse<kube::Workload>(workload("ReplicaSet", "web", 9, ""));
    for (const char* name : {"a", "b", "host"})
      snapshot.updateNode(nullptr, parse<kube::Node>(node(name, kGpuNode)));
    add("a", 1);
    add("host", 3);
    pin_ = add("b", 4);
  }

  kube::PodPtr add(const std::string& host, int gpus) {
    kube::PodPtr made =
        parse<kube::Pod>(replica("p", host, "nvidia.com/gpu: " + std::to_string(gpus)));
    snapshot.updatePod(nullptr, made);
    return made;
  }

  void emptyB() { snapshot.updatePod(pin_, nullptr); }

  /// Runs a loop, and names the unneeded nodes.
  std::string loop() {
    planner.noteChange();
    planner.update([this](const kube::Node&) { return &group; }, now_ += 10s);
    return std::string(planner.isUnneeded(0) ? "a" : "") + (planner.isUnneeded(1) ? "b" : "");
  }

  estimator::Snapshot snapshot;
  utilization::Guardians guardians;
  utilization::GroupState group{.size = 3};
  utilization::Planner planner{snapshot, guardians, {.recheckTimeout = 0s}};

 private:
  kube::PodPtr pin_;
  Time now_;
};

TEST_F(Promises, AVerdictStandsUntilItsRoomIsTaken) {
  EXPECT_EQ(loop(), "a");
  EXPECT_EQ(loop(), "a");
  EXPECT_THAT(planner.news().examined, IsEmpty());
  const kube::PodPtr intruder = add("host", 1);
  EXPECT_EQ(loop(), "");
  snapshot.updatePod(intruder, nullptr);
  EXPECT_EQ(loop(), "a");
}

TEST_F(Promises, ANodeThatIsShortOfRoomIsNotReadAgainUntilThereIsSome) {
  const kube::PodPtr intruder = add("host", 1);
  EXPECT_EQ(loop(), "");
  EXPECT_THAT(planner.news().examined, Contains(0));
  EXPECT_EQ(loop(), "");
  EXPECT_THAT(planner.news().examined, IsEmpty());
  EXPECT_EQ(planner.explain(0, group, {}).at(0).code, "NoPlaceToMove");
  snapshot.updatePod(intruder, nullptr);
  EXPECT_EQ(loop(), "a");
}

TEST_F(Promises, PodsThatFitOnlyOneAtATimeKeepTheirNodeUntilOneEnds) {
  const kube::PodPtr second = add("a", 1);
  EXPECT_EQ(loop(), "");
  EXPECT_EQ(loop(), "");
  snapshot.updatePod(second, nullptr);
  EXPECT_EQ(loop(), "a");
}

TEST_F(Promises, ANodeThatWasShortOfRoomStaysOnceItsGroupIsAtItsMinimum) {
  const kube::PodPtr intruder = add("host", 1);
  EXPECT_EQ(loop(), "");
  group.minSize = 3;
  snapshot.updatePod(intruder, nullptr);
  EXPECT_EQ(loop(), "");
}

TEST_F(Promises, RoomIsPromisedOnce) {
  EXPECT_EQ(loop(), "a");
  emptyB();
  add("b", 1);
  EXPECT_EQ(loop(), "a");
}

TEST_F(Promises, APodOnItsWayTakesPromisedRoomForAsLongAsItIsImagined) {
  EXPECT_EQ(loop(), "a");
  {
    const estimator::Snapshot::Fork fork(snapshot);
    const kube::PodPtr pending = parse<kube::Pod>(replica("q", "host", kOneGpu));
    snapshot.place(2, {snapshot.shapeOf(*pending), 1, pending});
    EXPECT_EQ(loop(), "");
  }
  EXPECT_EQ(loop(), "a");
}

TEST_F(Promises, ANodeThatEmptiesGoesBeforeOneThatCountedOnIt) {
  add("host", 1);
  emptyB();
  const kube::PodPtr last = add("b", 3);
  EXPECT_EQ(loop(), "a");
  snapshot.updatePod(last, nullptr);
  EXPECT_EQ(loop(), "b");
}

TEST_F(Promises, ANewBudgetOrTheMinimumEndsAVerdictWithNoEventOnTheNode) {
  EXPECT_EQ(loop(), "a");
  group.minSize = 3;
  EXPECT_EQ(loop(), "");
  group.minSize = 0;
  EXPECT_EQ(loop(), "a");
  guardians.budgets[{"default", "web"}] =
      parse<kube::PodDisruptionBudget>(budget("web", "maxUnavailable: 0"));
  planner.noteNewBudget();
  EXPECT_EQ(loop(), "");
}

TEST(ClusterRules, AStartupTaintOfEitherNameMakesANodeUnready) {
  const auto isReadyWith = [](const std::string& prefix) {
    kube::Node tainted;
    tainted.markHealthy(Time());
    tainted.taints = {{.key = prefix + "-taint.cluster-autoscaler.kubernetes.io/x"}};
    return utilization::ClusterRules().countsAsReady(tainted);
  };
  EXPECT_FALSE(isReadyWith("startup"));
  EXPECT_FALSE(isReadyWith("ignore"));
  EXPECT_TRUE(isReadyWith("status"));
}

}  // namespace
}  // namespace gpuscale::test
