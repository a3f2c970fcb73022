#include "kwok/kubelet/node_keeper.h"

#include "base/random.h"
#include "kwok/fake_node.h"

namespace gpuscale::kwok {
namespace {

using kube::Kind;

/// Each node has its own moment in the period, so that nodes made together do not beat together.
Time nextHeartbeat(const std::string& name, Time now) {
  constexpr Duration kPeriod = NodeKeeper::kHeartbeat;
  const Duration phase(Random(0, name).below(kPeriod.count()));
  return now + kPeriod - (now.time_since_epoch() + phase) % kPeriod;
}

std::shared_ptr<kube::Lease> renewed(const kube::ObjectPtr& old, const kube::Node& node, Time now) {
  auto lease = old ? kube::copyOf(*kube::as<kube::Lease>(old)) : std::make_shared<kube::Lease>();
  lease->meta.name = node.meta.name;
  lease->meta.ns = NodeKeeper::kLeaseNamespace;
  lease->meta.owners = {node.asOwner(false)};  // So that the garbage collector takes it away.
  lease->holder = node.meta.name;
  lease->durationSeconds = 4 * NodeKeeper::kHeartbeat / std::chrono::seconds(1);
  lease->renewed = now;
  return lease;
}

}  // namespace

bool hasBuiltinKubelet(const kube::Node& node) {
  return isFake(node) && !node.meta.annotations.contains(kKwokKey);
}

NodeKeeper::NodeKeeper(Clock& clock, Cluster& cluster)
    : clock_(&clock),
      cluster_(&cluster),
      conditions_(clock, "make a node Ready", std::bind_front(&NodeKeeper::makeReady, this)),
      heartbeats_(clock, "renew a node's lease", std::bind_front(&NodeKeeper::renewLease, this)) {
  watch<kube::Node>(cluster, Kind::kNode, lifetime_,
                    [this](const kube::NodePtr& before, const kube::NodePtr& after) {
                      const bool wasKept = before && hasBuiltinKubelet(*before);
                      const bool isKept = after && hasBuiltinKubelet(*after);
                      if (wasKept != isKept) heartbeats_.mark((after ? after : before)->meta.name);
                      if (isKept && !after->isReady()) conditions_.mark(after->meta.name);
                    });
}

kube::NodePtr NodeKeeper::keptNode(const std::string& name) const {
  const auto node = kube::as<kube::Node>(cluster_->cached(Kind::kNode, {"", name}));
  return node && hasBuiltinKubelet(*node) ? node : nullptr;
}

void NodeKeeper::makeReady(const std::string& name, const Done& done) {
  const kube::NodePtr node = keptNode(name);
  if (!node || node->isReady()) {
    done({});
    return;
  }
  const auto healthy = kube::copyOf(*node);
  healthy->markHealthy(clock_->now());
  cluster_->update(node, healthy, Cluster::Part::kStatus, statusOnly(done));
}

void NodeKeeper::renewLease(const std::string& name, const Done& done) {
  const kube::NodePtr node = keptNode(name);
  if (!node) {
    leases_.erase(name);
    done({});
    return;
  }
  const auto written =
      lifetime_.guard([this, name, done](const Status& status, const kube::ObjectPtr& lease) {
        if (status.ok()) {
          leases_[name] = lease;
          heartbeats_.markAt(name, nextHeartbeat(name, clock_->now()));
          done(status);
          return;
        }
        // Whatever went wrong, the next try starts from what the cluster has.
        cluster_->get(Kind::kLease, {kLeaseNamespace, name},
                      lifetime_.guard(
                          [this, name, done, status](const Status&, const kube::ObjectPtr& found) {
                            leases_[name] = found;
                            done(status);
                          }));
      });
  const kube::ObjectPtr old = leases_[name];
  if (old) {
    cluster_->update(old, renewed(old, *node, clock_->now()), Cluster::Part::kMetadataAndSpec,
                     written);
  } else {
    cluster_->create(renewed(nullptr, *node, clock_->now()), written);
  }
}

}  // namespace gpuscale::kwok
