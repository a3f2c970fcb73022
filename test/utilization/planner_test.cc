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

}  // namespace
}  // namespace gpuscale::test
