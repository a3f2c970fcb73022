#include "kwok/kubelet/node_keeper.h"

#include "base/integers.h"
#include "base/random.h"
#include "kwok/fake_node.h"

namespace gpuscale::kwok {
namespace {

using kube::Kind;

/// Each node has its own moment in the period, so that nodes made together do not beat together.
Time nextHeartbeat(const std::string& name, Time now, Duration period) {
  const Duration phase(Random(0, name).below(period.count()));
  return now + period - (now.time_since_epoch() + phase) % period;
}

bool needsToBeReady(const kube::Node& node) {
  return !node.isReady() && !node.meta.annotations.contains(kNeverReadyAnnotation);
}

}  // namespace

bool hasBuiltinKubelet(const kube::Node& node) {
  return isFake(node) && !node.meta.annotations.contains(kKwokKey);
}

NodeKeeper::NodeKeeper(Clock& clock, Cluster& cluster, Duration heartbeat)
    : clock_(&clock),
      cluster_(&cluster),
      heartbeat_(heartbeat),
      conditions_(clock, "make a node Ready", std::bind_front(&NodeKeeper::makeReady, this)),
      heartbeats_(clock, "renew a node's lease", std::bind_front(&NodeKeeper::renewLease, this),
                  64) {
  watch<kube::Node>(cluster, Kind::kNode, lifetime_, std::bind_front(&NodeKeeper::onNode, this));
}

void NodeKeeper::onNode(const kube::NodePtr& before, const kube::NodePtr& after) {
  const bool wasKept = before && hasBuiltinKubelet(*before);
  const bool isKept = after && hasBuiltinKubelet(*after);
  if (wasKept && !isKept) heartbeats_.mark(before->meta.name);
  if (isKept && !wasKept) welcome(*after);
  if (isKept && needsToBeReady(*after)) conditions_.mark(after->meta.name);
}

/// A node that is found after a restart may have little time left. A new one has the control
/// plane's whole grace period, so in a burst the first Leases leave the API server to the Nodes.
void NodeKeeper::welcome(const kube::Node& node) {
  constexpr Duration kSpacing = std::chrono::milliseconds(100);
  const Time now = clock_->now();
  const std::string& name = node.meta.name;
  if (node.meta.created + kHeartbeat < now) return heartbeats_.mark(name);
  leaseless_.insert(name);
  const Time latest = nextHeartbeat(name, now + kHeartbeat, heartbeat_);
  const Time turn = std::max(nextFirstLease_, now);
  if (turn < latest) nextFirstLease_ = turn + kSpacing;
  heartbeats_.markAt(name, std::min(turn, latest));
}

kube::NodePtr NodeKeeper::keptNode(const std::string& name) const {
  const auto node = kube::as<kube::Node>(cluster_->cached(Kind::kNode, {"", name}));
  return node && hasBuiltinKubelet(*node) ? node : nullptr;
}

void NodeKeeper::makeReady(const std::string& name, const Done& done) {
  const kube::NodePtr node = keptNode(name);
  if (!node || !needsToBeReady(*node)) return done({});
  const auto healthy = kube::copyOf(*node);
  healthy->markHealthy(clock_->now());
  cluster_->update(node, healthy, Cluster::Part::kStatus, statusOnly(done));
}

/// The Lease is written without being read, so that a restart costs one request for each node.
void NodeKeeper::renewLease(const std::string& name, const Done& done) {
  const kube::NodePtr node = keptNode(name);
  const bool isFirst = leaseless_.erase(name) > 0;
  if (!node) return done({});
  const auto blank = std::make_shared<kube::Lease>();
  blank->meta = {.name = name, .ns = kLeaseNamespace};
  const auto lease = kube::copyOf(*blank);
  lease->meta.owners = {node->asOwner(false)};  // So that the garbage collector takes it away.
  lease->holder = name;
  lease->durationSeconds = divideUp<std::int64_t>(4 * heartbeat_.count(), 1'000'000);
  lease->renewed = clock_->now();

  const Reply written =
      statusOnly(lifetime_.guard([this, name, isFirst, done](const Status& status) {
        if (!isFirst && status.code == Status::Code::kNotFound) {
          leaseless_.insert(name);
          return renewLease(name, done);
        }
        if (status.ok()) heartbeats_.markAt(name, nextHeartbeat(name, clock_->now(), heartbeat_));
        done(status);
      }));
  if (isFirst) {
    cluster_->create(lease, written);
  } else {
    cluster_->update(blank, lease, Cluster::Part::kMetadataAndSpec, written);
  }
}

}  // namespace gpuscale::kwok
