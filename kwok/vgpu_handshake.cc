#include "kwok/vgpu_handshake.h"

#include "gpu/volcano.h"
#include "kwok/fake_node.h"

namespace gpuscale::kwok {
namespace {

std::string_view handshakeOf(const kube::Node& node) {
  return node.meta.annotations.get(gpu::kVgpuHandshakeAnnotation);
}

bool owesHandshake(const kube::NodePtr& node) {
  return node && isFake(*node) && node->meta.annotations.contains(gpu::kVgpuRegisterAnnotation) &&
         !handshakeOf(*node).starts_with("Reported");
}

}  // namespace

void reportVgpus(kube::Node& node, Time now) {
  node.meta.annotations.set(gpu::kVgpuHandshakeAnnotation, "Reported " + formatTimestamp(now));
}

VgpuHandshake::VgpuHandshake(Clock& clock, Cluster& cluster)
    : clock_(&clock),
      cluster_(&cluster),
      nodes_(clock, "answer Volcano's vGPU handshake",
             std::bind_front(&VgpuHandshake::answer, this)) {
  watch<kube::Node>(cluster, kube::Kind::kNode, lifetime_,
                    std::bind_front(&VgpuHandshake::onNode, this));
}

void VgpuHandshake::onNode(const kube::NodePtr& before, const kube::NodePtr& after) {
  if (!owesHandshake(after)) return;
  // A request that is there from the start may be about to run out.
  const bool canWait = before && handshakeOf(*after).starts_with("Requesting");
  nodes_.markAt(after->meta.name, clock_->now() + (canWait ? kPause : Duration()));
}

void VgpuHandshake::answer(const std::string& name, const Done& done) {
  const auto node = kube::as<kube::Node>(cluster_->cached(kube::Kind::kNode, {"", name}));
  if (!owesHandshake(node)) return done({});
  const auto answered = kube::copyOf(*node);
  reportVgpus(*answered, clock_->now());
  cluster_->update(node, answered, Cluster::Part::kMetadataAndSpec, statusOnly(done));
}

}  // namespace gpuscale::kwok
