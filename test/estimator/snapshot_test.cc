#include "estimator/snapshot.h"

#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using estimator::kCpuId;
using estimator::Snapshot;

TEST(Snapshot, FollowsEventsInAnyOrder) {
  Snapshot snapshot;
  const kube::PodPtr running = parse<kube::Pod>(replica("p", "n", "cpu: 3"));
  snapshot.updatePod(nullptr, running);
  EXPECT_EQ(snapshot.find("n"), std::nullopt);

  const kube::NodePtr small = parse<kube::Node>(node("n", "cpu: 4"));
  const estimator::NodeId id = snapshot.updateNode(nullptr, small);
  EXPECT_EQ(snapshot[id].room.free(kCpuId), 1000);
  snapshot.updateNode(small, parse<kube::Node>(node("n", "cpu: 8")));
  EXPECT_EQ(snapshot[id].room.free(kCpuId), 5000);

  const auto finished = kube::copyOf(*running);
  finished->phase = kube::Phase::kSucceeded;
  snapshot.updatePod(running, finished);
  EXPECT_EQ(snapshot[id].room.free(kCpuId), 8000);
  EXPECT_THAT(snapshot.takeChanged().others, ElementsAre(id));
  EXPECT_THAT(snapshot.takeChanged().others, IsEmpty());
}

TEST(Snapshot, ACommittedForkLastsUntilTheEnclosingOneEnds) {
  Snapshot snapshot;
  const estimator::NodeId id = snapshot.updateNode(nullptr, parse<kube::Node>(node("n", "cpu: 8")));
  const estimator::Demand two{snapshot.shapes().shapeOf(parse<kube::Pod>(pod("p", "cpu: 1"))->spec),
                              2};
  {
    const Snapshot::Fork outer(snapshot);
    for (const bool commits : {true, false}) {
      Snapshot::Fork inner(snapshot);
      snapshot.place(id, two);
      snapshot.place(snapshot.addNode(snapshot[id]), two);
      snapshot.hide(id);
      if (commits) inner.commit();
    }
    EXPECT_EQ(snapshot[id].room.free(kCpuId), 6000);
    EXPECT_THAT(snapshot.nodes(), SizeIs(2));
    EXPECT_FALSE(snapshot[id].isPresent());
  }
  EXPECT_EQ(snapshot[id].room.free(kCpuId), 8000);
  EXPECT_THAT(snapshot.nodes(), SizeIs(1));
  EXPECT_TRUE(snapshot[id].isPresent());
}

TEST(Shape, PodsShareOneExactlyWhenTheyScheduleAlike) {
  estimator::ShapeTable table;
  const auto shapeOf = [&](const std::string& limits, const std::string& spec) {
    return table.shapeOf(parse<kube::Pod>(pod("p", limits, {spec}))->spec);
  };
  const estimator::ShapePtr plain = shapeOf("cpu: 1", "");
  EXPECT_EQ(shapeOf("cpu: 1000m", "terminationGracePeriodSeconds: 1"), plain);
  EXPECT_NE(shapeOf("cpu: 1, nvidia.com/gpu: 1", ""), plain);
  for (const char* spec : {"priority: 1", "nodeSelector: {a: b}", "tolerations: [{key: k}]"}) {
    EXPECT_NE(shapeOf("cpu: 1", spec), plain) << spec;
  }
  const estimator::ShapePtr joined = shapeOf("", "nodeSelector: {a: b0c}");
  EXPECT_NE(shapeOf("", "nodeSelector: {a0b: c}"), joined);
}

}  // namespace
}  // namespace gpuscale::test
