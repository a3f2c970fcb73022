#include "kwok/vgpu_handshake.h"

#include "gpu/volcano.h"
#include "kwok/clock/virtual_clock.h"
#include "kwok/cluster/memory_cluster.h"
#include "test/support/inputs.h"

namespace gpuscale::test {
namespace {

using testing::StartsWith;

class Handshake : public testing::Test {
 protected:
  /// Adds the node g-0.
  void addNode(bool isFake) {
    const auto node = groupsOf(
                          "- {name: g, maxSize: 1, resources: {cpu: 1, memory: 1Gi}, "
                          "gpu: {model: T4, count: 1, expose: volcano-vgpu}}")
                          .groups.at(0)
                          .makeNode(0, {}, clock.now());
    if (!isFake) node->providerId.clear();
    cluster.create(node, kwok::ignoreReply);
  }

  kube::NodePtr current() {
    return kube::as<kube::Node>(cluster.cached(kube::Kind::kNode, {"", "g-0"}));
  }

  /// What the annotation says some time after a scheduler has written `text` there.
  std::string answerTo(const std::string& text, Duration wait) {
    const auto asked = kube::copyOf(*current());
    asked->meta.annotations.set(gpu::kVgpuHandshakeAnnotation, text);
    cluster.update(current(), asked, kwok::Cluster::Part::kMetadataAndSpec, kwok::ignoreReply);
    clock.runFor(wait);
    return std::string(current()->meta.annotations.get(gpu::kVgpuHandshakeAnnotation));
  }

  kwok::VirtualClock clock;
  kwok::MemoryCluster cluster{clock};
  kwok::VgpuHandshake handshake{clock, cluster};
};

TEST_F(Handshake, ARequestIsAnsweredWellWithinAMinuteButNotAtOnce) {
  addNode(true);
  EXPECT_THAT(answerTo("Requesting_2026.01.01 00:00:00", 30s), StartsWith("Reported"));
  EXPECT_THAT(answerTo("Requesting_2026.01.01 00:00:30", 1s), StartsWith("Requesting"));
  EXPECT_THAT(answerTo("Deleted_2026.01.01 00:00:31", 0s), StartsWith("Reported"));
}

TEST_F(Handshake, NothingIsWrittenUnasked) {
  addNode(true);
  const kube::NodePtr before = current();
  clock.runFor(1h);
  EXPECT_EQ(current(), before);
}

TEST_F(Handshake, ARealNodeIsLeftToItsOwnPlugin) {
  addNode(false);
  EXPECT_THAT(answerTo("Requesting_2026.01.01 00:00:00", 1h), StartsWith("Requesting"));
}

}  // namespace
}  // namespace gpuscale::test
