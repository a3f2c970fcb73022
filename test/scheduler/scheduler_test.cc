#include "scheduler/scheduler.h"

#include "scheduler/scoring.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

/// "pod@node" for each decision.
std::vector<std::string> decisionsFor(const std::string& yaml) {
  scheduler::Scheduler scheduler{Random(1)};
  for (const auto& object : objectsOf(yaml)) {
    if (object->kind == kube::Kind::kNode) {
      scheduler.updateNode(nullptr, kube::as<kube::Node>(object));
    } else {
      scheduler.updatePod(nullptr, kube::as<kube::Pod>(object));
    }
  }
  std::vector<std::string> lines;
  for (const auto& decision : scheduler.schedule())
    lines.push_back(decision.pod->meta.name + '@' + decision.node);
  return lines;
}

TEST(Scoring, MatchesAnExampleWorkedByHand) {
  estimator::Snapshot snapshot;
  const auto state = snapshot.emptyState(parse<kube::Node>(node("n", "cpu: 4, memory: 10000")));
  const auto shape =
      snapshot.shapes().shapeOf(parse<kube::Pod>(pod("p", "cpu: 3, memory: 5000"))->spec);
  EXPECT_EQ(scheduler::leastAllocated(state, *shape), (25 + 50) / 2);
  EXPECT_EQ(scheduler::balancedAllocation(state, *shape), 87);  // 100 * (1 - (0.75 - 0.5) / 2)
}

TEST(Scheduler, SpreadsOverTheEmptierNodes) {
  const std::string limits = "cpu: 2, memory: 8Gi";
  EXPECT_THAT(decisionsFor(node("a", kGpuNode) + node("b", kGpuNode) +
                           replica("old", "a", "cpu: 3, memory: 12Gi") + pod("p1", limits) +
                           pod("p2", limits) + pod("p3", limits)),
              ElementsAre("p1@b", "p2@b", "p3@a"));
}

TEST(Scheduler, HigherPriorityGoesFirstAndTheRestAreReported) {
  EXPECT_THAT(decisionsFor(node("a", kGpuNode) + pod("low", "cpu: 8") +
                           pod("urgent", "cpu: 8", {"priority: 1"}) +
                           pod("gated", "", {"schedulingGates: [{name: g}]"})),
              ElementsAre("urgent@a", "low@"));
}

TEST(Scheduler, SoftTaintsAndPreferencesOutweighFreeRoom) {
  const std::string busy = node("busy", kGpuNode, {.metadata = "labels: {liked: 'yes'}"}) +
                           replica("old", "busy", "cpu: 6, memory: 24Gi");
  EXPECT_THAT(
      decisionsFor(busy + node("idle", kGpuNode, {"taints: [{key: k, effect: PreferNoSchedule}]"}) +
                   pod("p", "cpu: 1")),
      ElementsAre("p@busy"));
  EXPECT_THAT(
      decisionsFor(busy + node("idle", kGpuNode) +
                   pod("p", "cpu: 1",
                       {"affinity: {nodeAffinity: "
                        "{preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, "
                        "preference: {matchExpressions: [{key: liked, operator: Exists}]}}]}}"})),
      ElementsAre("p@busy"));
}

}  // namespace
}  // namespace gpuscale::test
