#include <fmt/format.h>

#include "scheduler/scoring/volcano_scorers.h"
#include "scheduler/search.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using estimator::NodeId;

/// A cluster that changes at random, with more nodes than a scheduler looks at.
class ChangingCluster {
 public:
  explicit ChangingCluster(scheduler::Context& context) : context_(&context), nodes_(300) {
    for (const char* taints : {"", "taints: [{key: soft, effect: PreferNoSchedule}]",
                               "taints: [{key: hard, effect: NoSchedule}]"}) {
      for (const char* zone : {"a", "b"}) {
        for (const char* size : {kGpuNode, "cpu: 6, memory: 64Gi, pods: 9"})
          models_.push_back(parse<kube::Node>(
              node("n", size, {taints, fmt::format("labels: {{zone: {}}}", zone)})));
      }
    }
    for (std::size_t i = 0; i < nodes_.size(); ++i) replaceNode(i);
  }

  void step() {
    if (random_.chance(0.2)) replaceNode(random_.below(nodes_.size()));
    if (pods_.empty() || random_.chance(0.6)) return;
    std::swap(pods_[random_.below(pods_.size())], pods_.back());
    context_->snapshot.updatePod(pods_.back(), nullptr);
    pods_.pop_back();
  }

  void bind(const kube::Pod& pod, NodeId id) {
    const auto bound = kube::copyOf(pod);
    bound->nodeName = context_->snapshot[id].node->meta.name;
    context_->snapshot.updatePod(nullptr, pods_.emplace_back(bound));
  }

 private:
  void replaceNode(std::size_t index) {
    auto next = kube::copyOf(*models_[random_.below(models_.size())]);
    next->meta.name = std::to_string(index);
    if (nodes_[index] && random_.chance(0.2)) next = nullptr;
    context_->snapshot.updateNode(std::exchange(nodes_[index], next), next);
  }

  scheduler::Context* context_;
  Random random_{1};
  std::vector<kube::NodePtr> models_;
  std::vector<kube::NodePtr> nodes_;
  std::vector<kube::PodPtr> pods_;
};

TEST(Ranking, FindsWhatALookAtEachNodeFinds) {
  const std::string prefersA =
      "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: "
      "[{weight: 5, preference: {matchExpressions: [{key: zone, operator: In, values: [a]}]}}]}}";
  const kube::Manifests pods =
      objectsOf(pod("a", "cpu: 1") + pod("b", "cpu: 3, nvidia.com/gpu: 2") +
                pod("c", "memory: 9Gi", {prefersA}) +
                pod("d", "cpu: 2", {"nodeSelector: {zone: b}, tolerations: [{operator: Exists}]"}));
  scheduler::Context context{{}, Random(1)};
  ChangingCluster cluster(context);
  Random random(2);
  int placed = 0;
  for (int turn = 0; turn < 2500; ++turn) {
    cluster.step();
    const kube::PodPtr pod = kube::as<kube::Pod>(pods[random.below(pods.size())]);
    const estimator::ShapePtr shape = context.snapshot.shapeOf(*pod);
    // Only Volcano's scorer reads this, and a pod that has it is never ranked.
    const auto twin = kube::copyOf(*pod);
    twin->meta.annotations.set(scheduler::kStrategyAnnotation, "none");
    scheduler::Filter filter(context, *shape);
    const NodeId start = context.nextNode;
    const std::vector<NodeId> plain = findBestNodes(context, filter, *twin, *shape);
    const NodeId stop = std::exchange(context.nextNode, start);
    ASSERT_EQ(findBestNodes(context, filter, *pod, *shape), plain) << turn;
    ASSERT_EQ(context.nextNode, stop) << turn;
    if (plain.empty()) continue;
    cluster.bind(*pod, plain.front());
    ++placed;
  }
  EXPECT_THAT(placed, AllOf(testing::Gt(1000), testing::Lt(2500)));
  EXPECT_THAT(context.rankings, Not(IsEmpty()));
}

}  // namespace
}  // namespace gpuscale::test
