#include "simulator/control_plane/daemon_sets.h"

#include "estimator/filters.h"

namespace gpuscale::simulator {

using kube::Kind;

DaemonSetController::DaemonSetController(kwok::Clock& clock, kwok::MemoryCluster& cluster)
    : cluster_(&cluster), batch_(clock, std::bind_front(&DaemonSetController::sync, this)) {
  kwok::watch<kube::Workload>(cluster, Kind::kDaemonSet, lifetime_,
                              std::bind_front(&DaemonSetController::onDaemonSet, this));
  kwok::watch<kube::Pod>(cluster, Kind::kPod, lifetime_,
                         std::bind_front(&DaemonSetController::onPod, this));
  kwok::watch<kube::Node>(cluster, Kind::kNode, lifetime_,
                          [this](const kube::NodePtr& before, const kube::NodePtr& after) {
                            if (!after) {
                              nodes_.erase(before->meta.name);
                              return;
                            }
                            if (!before) nodes_.insert(after->meta.name);
                            if (!daemonSets_.empty()) batch_.add(after->meta.name);
                          });
}

void DaemonSetController::onDaemonSet(const kube::WorkloadPtr& before,
                                      const kube::WorkloadPtr& after) {
  const kube::Key key = (after ? after : before)->key();
  daemonSets_.erase(key);
  if (after) daemonSets_[key] = after;
  const bool replacesPods =
      before && (!after || (after->update != kube::Workload::Update::kOnDelete &&
                            !after->pod.sameAs(before->pod)));
  for (const std::string& node : nodes_) {
    batch_.add(node);
    const auto pod = pods_[node].find(key);
    if (!replacesPods || pod == pods_[node].end()) continue;
    cluster_->remove(*pod->second, kwok::Cluster::Grace::kNone, kwok::ignoreStatus);
  }
}

void DaemonSetController::onPod(const kube::PodPtr& before, const kube::PodPtr& after) {
  const kube::Pod& pod = after ? *after : *before;
  const std::optional<kube::ObjectId> owner = kube::controllerIdOf(pod);
  if (!owner || owner->kind != Kind::kDaemonSet) return;
  if (after) {
    pods_[pod.nodeName][owner->key] = after;
    return;
  }
  pods_[pod.nodeName].erase(owner->key);
  if (pods_[pod.nodeName].empty()) pods_.erase(pod.nodeName);
  batch_.add(pod.nodeName);
}

void DaemonSetController::sync(const std::string& nodeName) {
  const auto node = kube::as<kube::Node>(cluster_->cached(Kind::kNode, {"", nodeName}));
  if (!node) return;
  for (const auto& [key, daemonSet] : daemonSets_) {
    if (!estimator::runsOn(daemonSet->pod, *node) || pods_[nodeName].contains(key)) continue;
    cluster_->create(daemonSet->makePodOn(nodeName), kwok::ignoreReply);
  }
}

}  // namespace gpuscale::simulator
