#include "simulator/control_plane/workloads.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "base/text.h"
#include "kube/volcano.h"
#include "simulator/control_plane/rollout.h"

namespace gpuscale::simulator {
namespace {

using kube::Kind;
using kube::ObjectId;
using kube::PodPtr;
using kube::Workload;
using kube::WorkloadPtr;

std::int64_t ordinalOf(const std::string& podName) {
  return parseInteger(podName.substr(podName.rfind('-') + 1)).value_or(0);
}

/// In the order in which a ReplicaSet gives pods up: the unbound, the unready, those on nodes with
/// more of their kind, the newer.
std::vector<PodPtr> mostDispensableFirst(const std::map<std::string, PodPtr>& active) {
  std::vector<PodPtr> pods;
  std::map<std::string_view, std::int64_t> perNode;
  for (const auto& [name, pod] : active) {
    pods.push_back(pod);
    ++perNode[pod->nodeName];
  }
  std::ranges::stable_sort(pods, std::greater(), [&](const PodPtr& pod) {
    return std::tuple(!pod->isBound(), !pod->isReady(), perNode[pod->nodeName],
                      pod->started.value_or(pod->meta.created));
  });
  return pods;
}

}  // namespace

kube::FindWorkload workloadsOf(const kwok::MemoryCluster& cluster) {
  return [&cluster](const ObjectId& id) {
    return kube::as<Workload>(cluster.cached(id.kind, id.key));
  };
}

WorkloadController::WorkloadController(kwok::Clock& clock, kwok::MemoryCluster& cluster)
    : cluster_(&cluster), batch_(clock, std::bind_front(&WorkloadController::sync, this)) {
  for (const Kind kind : kube::kWorkloadKinds) {
    if (kind == Kind::kDaemonSet) continue;
    kwok::watch<Workload>(cluster, kind, lifetime_,
                          std::bind_front(&WorkloadController::onWorkload, this));
  }
  kwok::watch<kube::Pod>(cluster, Kind::kPod, lifetime_,
                         std::bind_front(&WorkloadController::onPod, this));
}

void WorkloadController::onWorkload(const WorkloadPtr& before, const WorkloadPtr& after) {
  const Workload& workload = after ? *after : *before;
  const ObjectId id = kube::idOf(workload);
  batch_.add(id);
  if (after) {
    syncPodGroup(*after);
  } else {
    deleteDependents(id);
    removePodGroup(*before);
  }
  if (id.kind == Kind::kStatefulSet && before && after && !after->pod.sameAs(before->pod)) {
    for (const auto& [name, pod] : owned_[id].active) owned_[id].outdated.insert(name);
  }
  if (const std::optional<ObjectId> deployment = kube::controllerIdOf(workload)) {
    owned_[*deployment].replicaSets.erase(workload.meta.name);
    if (after) owned_[*deployment].replicaSets.insert(workload.meta.name);
    batch_.add(*deployment);
  }
}

void WorkloadController::onPod(const PodPtr& before, const PodPtr& after) {
  const kube::Pod& pod = after ? *after : *before;
  if (after && after->isFinished()) remove(*after);
  const std::optional<ObjectId> id = kube::controllerIdOf(pod);
  if (!id || id->kind == Kind::kDaemonSet) return;
  Owned& owned = owned_[*id];
  const bool staysActive = after && after->isActive();
  if (before && before->isActive()) {
    if (!staysActive) owned.active.erase(pod.meta.name);
    owned.ready -= before->isReady() ? 1 : 0;
    owned.succeeded += after && after->phase == kube::Phase::kSucceeded ? 1 : 0;
  }
  if (staysActive) {
    owned.active[pod.meta.name] = after;
    owned.ready += after->isReady() ? 1 : 0;
  } else {
    owned.outdated.erase(pod.meta.name);
  }
  if (id->kind == Kind::kJob && staysActive && before && before->isActive())
    return;  // It counts only those.
  batch_.add(*id);
  if (id->kind == Kind::kReplicaSet) batch_.add(kube::topOwnerOf(pod, workloadsOf(*cluster_)));
}

void WorkloadController::deleteDependents(const ObjectId& id) {
  Owned& owned = owned_[id];
  owned.succeeded = 0;
  for (const auto& [name, pod] : owned.active) remove(*pod);
  for (const std::string& name : owned.replicaSets) {
    if (const auto set = cluster_->cached(Kind::kReplicaSet, {id.key.ns, name})) remove(*set);
  }
}

void WorkloadController::sync(const ObjectId& id) {
  const WorkloadPtr workload = workloadsOf(*cluster_)(id);
  const Owned& owned = owned_[id];
  if (!workload) {
    if (owned.active.empty()) owned_.erase(id);
  } else if (id.kind == Kind::kDeployment) {
    syncDeployment(*workload, owned);
  } else if (id.kind == Kind::kStatefulSet) {
    syncStatefulSet(*workload, owned);
  } else if (id.kind == Kind::kJob) {
    syncJob(*workload, owned);
  } else {
    setPodCount(*workload, owned, workload->replicas);
  }
}

void WorkloadController::syncDeployment(const Workload& deployment, const Owned& owned) {
  WorkloadPtr currentSet;
  std::vector<WorkloadPtr> oldSets;
  Revision current;
  std::vector<Revision> old;
  for (const std::string& name : owned.replicaSets) {
    const ObjectId id{Kind::kReplicaSet, {deployment.meta.ns, name}};
    const WorkloadPtr set = workloadsOf(*cluster_)(id);
    const Revision revision{set->replicas, owned_[id].ready};
    if (!currentSet && set->pod.sameAs(deployment.pod)) {
      currentSet = set;
      current = revision;
    } else {
      oldSets.push_back(set);
      old.push_back(revision);
    }
  }
  if (!currentSet) {
    const auto set = std::make_shared<Workload>(Kind::kReplicaSet);
    set->meta = {.name = generateName(deployment, Kind::kReplicaSet),
                 .ns = deployment.meta.ns,
                 .annotations = deployment.meta.annotations,
                 .owners = {deployment.asOwner(true)}};
    set->pod = deployment.pod;
    set->pod.labels.set(kube::kTemplateHashLabel,
                        set->meta.name.substr(deployment.meta.name.size() + 1));
    set->replicas = 0;
    cluster_->create(set, kwok::ignoreReply);
    return;
  }
  if (currentSet->meta.annotations != deployment.meta.annotations) {
    const auto set = kube::copyOf(*currentSet);
    set->meta.annotations = deployment.meta.annotations;
    return cluster_->update(currentSet, set, kwok::Cluster::Part::kMetadataAndSpec,
                            kwok::ignoreReply);
  }
  stepRollout(deployment, current, old);
  setReplicas(currentSet, current.replicas);
  for (std::size_t i = 0; i < old.size(); ++i) setReplicas(oldSets[i], old[i].replicas);
}

void WorkloadController::syncStatefulSet(const Workload& set, const Owned& owned) {
  const bool allReady = owned.ready == std::ssize(owned.active);
  for (const auto& [name, pod] : owned.active) {
    if (ordinalOf(name) >= set.replicas) remove(*pod);
  }
  bool isComplete = true;
  for (std::int64_t ordinal = 0; ordinal < set.replicas; ++ordinal) {
    const std::string name = fmt::format("{}-{}", set.meta.name, ordinal);
    const auto pod = owned.active.find(name);
    if (pod == owned.active.end()) {
      createPod(set, name);
      isComplete = false;
    }
    if (set.startsInOrder && (pod == owned.active.end() || !pod->second->isReady())) return;
  }
  if (isComplete && allReady && !owned.outdated.empty() &&
      set.update == Workload::Update::kRolling) {
    remove(*owned.active.at(std::ranges::max(owned.outdated, {}, ordinalOf)));
  }
}

void WorkloadController::syncJob(const Workload& job, const Owned& owned) {
  Workload progress = job;
  progress.succeeded += owned.succeeded;
  if (progress.wantedPods() > std::ssize(owned.active)) {
    setPodCount(job, owned, progress.wantedPods());
  } else if (owned.active.empty() && owned.succeeded > 0) {
    remove(job);
  }
}

void WorkloadController::setPodCount(const Workload& workload, const Owned& owned,
                                     std::int64_t wanted) {
  for (std::int64_t count = std::ssize(owned.active); count < wanted; ++count) {
    createPod(workload, generateName(workload, Kind::kPod));
  }
  if (std::ssize(owned.active) <= wanted) return;
  std::vector<PodPtr> surplus = mostDispensableFirst(owned.active);
  surplus.resize(surplus.size() - wanted);
  for (const PodPtr& pod : surplus) remove(*pod);
}

void WorkloadController::createPod(const Workload& workload, std::string name) {
  const std::shared_ptr<kube::Pod> pod = workload.makePod(std::move(name));
  if (kube::getsPodGroup(workload))
    pod->meta.annotations.set(kube::kGroupNameAnnotation, kube::groupNameOf(workload));
  cluster_->create(pod, kwok::ignoreReply);
}

/// A Deployment has none of its own: each of its ReplicaSets is a gang.
void WorkloadController::syncPodGroup(const Workload& workload) {
  if (workload.kind == Kind::kDeployment || !kube::getsPodGroup(workload)) return;
  if (workload.wantedPods() == 0) return removePodGroup(workload);
  const std::shared_ptr<kube::PodGroup> wanted = kube::makeGroupFor(workload);
  const auto current = kube::as<kube::PodGroup>(cluster_->cached(Kind::kPodGroup, wanted->key()));
  if (!current) return cluster_->create(wanted, kwok::ignoreReply);
  if (current->quorum.pods == wanted->quorum.pods && current->minResources == wanted->minResources)
    return;
  wanted->meta = current->meta;
  wanted->phase = current->phase;
  cluster_->update(current, wanted, kwok::Cluster::Part::kMetadataAndSpec, kwok::ignoreReply);
}

void WorkloadController::removePodGroup(const Workload& workload) {
  const kube::Key key{workload.meta.ns, kube::groupNameOf(workload)};
  if (const kube::ObjectPtr group = cluster_->cached(Kind::kPodGroup, key)) remove(*group);
}

void WorkloadController::setReplicas(const WorkloadPtr& set, std::int64_t replicas) {
  if (set->replicas == replicas) return;
  const auto scaled = kube::copyOf(*set);
  scaled->replicas = replicas;
  cluster_->update(set, scaled, kwok::Cluster::Part::kMetadataAndSpec, kwok::ignoreReply);
}

void WorkloadController::remove(const kube::Object& object) {
  cluster_->remove(object, kwok::Cluster::Grace::kDefault, kwok::ignoreStatus);
}

std::string WorkloadController::generateName(const kube::Object& owner, Kind kind) {
  kube::Key key{owner.meta.ns, ""};
  while (key.name.empty() || cluster_->cached(kind, key)) {
    key.name = fmt::format("{}-{:05x}", owner.meta.name, namesGenerated_++);
  }
  return key.name;
}

}  // namespace gpuscale::simulator
