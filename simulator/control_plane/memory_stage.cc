#include "simulator/control_plane/memory_stage.h"

#include <set>

#include <fmt/format.h>

#include "kube/codec/codec.h"
#include "kube/volcano.h"
#include "kwok/fake_node.h"

namespace gpuscale::simulator {
namespace {

using kube::Kind;
using kwok::Cluster;

/// A node from a file is no instance unless it is adopted, and is judged without kwok's taint.
std::shared_ptr<kube::Object> forSimulation(const kube::Object& object) {
  std::shared_ptr<kube::Object> copy = kube::clone(object);
  if (object.kind == Kind::kNode) {
    kube::Node& node = *std::static_pointer_cast<kube::Node>(copy);
    node.providerId.clear();
    node.removeTaint(kwok::kKwokKey);
  }
  return copy;
}

/// Makes the nodes of a dump the instances of the groups that claim them.
class Adoption {
 public:
  Adoption(const kube::Manifests& objects, const provider::NodeGroups& groups) : groups_(&groups) {
    for (const auto& object : objects) {
      if (object->kind == Kind::kNode) names_.insert(object->meta.name);
    }
  }

  void adopt(kube::Node& node) {
    const provider::NodeGroup* group = groups_->claimantOf(node);
    if (group == nullptr) return;
    // By its name the provider tells an adopted node from one that it has made.
    std::int64_t& number = nextNumbers_[group];
    while (names_.contains(group->nodeName(number))) ++number;
    node.providerId = group->providerId(number++);
    node.meta.labels.set(kwok::kFakeLabel, "true");
    node.meta.annotations.set(provider::kGroupAnnotation, group->name);
  }

 private:
  const provider::NodeGroups* groups_;
  std::set<std::string> names_;
  std::map<const provider::NodeGroup*, std::int64_t> nextNumbers_;
};

/// Whether a dump's pod has a part in the run. A Volcano Job is told of its successes by its pods
/// alone. A DaemonSet makes its pods bound, so it would not know one that waits for its own.
bool isRestored(const kube::Pod& pod, const std::set<kube::ObjectId>& daemonSets) {
  if (!pod.isActive()) return pod.phase == kube::Phase::kSucceeded && kube::volcanoJobOf(pod);
  const std::optional<kube::ObjectId> owner = kube::controllerIdOf(pod);
  return pod.isBound() || !owner || !daemonSets.contains(*owner);
}

/// The name of the PodGroup that Volcano would make for an object. Empty for other kinds.
std::string gangNameOf(const kube::ObjectPtr& object) {
  if (object->kind == Kind::kVolcanoJob) return kube::as<kube::VolcanoJob>(object)->groupName();
  return kube::isWorkload(object->kind) ? kube::groupNameOf(*kube::as<kube::Workload>(object)) : "";
}

/// What applying a manifest again leaves as it is.
void keepFrom(const kube::ObjectPtr& current, const std::shared_ptr<kube::Object>& wanted) {
  wanted->meta.uid = current->meta.uid;
  wanted->meta.created = current->meta.created;
  if (wanted->kind == Kind::kPodGroup) {
    std::static_pointer_cast<kube::PodGroup>(wanted)->phase =
        kube::as<kube::PodGroup>(current)->phase;
  } else if (kube::isWorkload(wanted->kind) && !kube::as<kube::Workload>(wanted)->statesReplicas) {
    std::static_pointer_cast<kube::Workload>(wanted)->replicas =
        kube::as<kube::Workload>(current)->replicas;
  }
}

/// Takes off what an earlier run has left in the manifest, and annotates its pods.
void prepareRun(const std::shared_ptr<kube::Object>& run, const kube::StringMap::Entries& added) {
  const auto annotate = [&](kube::StringMap& annotations) {
    kube::StringMap::Entries all = added;
    all.merge(annotations.entries());
    annotations = kube::StringMap(std::move(all));
  };
  if (run->kind == Kind::kVolcanoJob) {
    kube::VolcanoJob& job = *std::static_pointer_cast<kube::VolcanoJob>(run);
    for (kube::VolcanoJob::Task& task : job.tasks) annotate(task.pod.annotations);
    job.finished = false;
  } else if (run->kind == Kind::kPod) {
    kube::Pod& pod = *std::static_pointer_cast<kube::Pod>(run);
    annotate(pod.meta.annotations);
    pod.phase = kube::Phase::kPending;
    pod.conditions.clear();
    pod.generatedClaims = {};
    pod.started.reset();
  } else {
    kube::Workload& job = *std::static_pointer_cast<kube::Workload>(run);
    annotate(job.pod.annotations);
    job.succeeded = 0;
    job.finished = false;
  }
}

}  // namespace

/// The cluster gives each object a new uid, and a PodGroup is named after its owner's. So those of
/// a dump are renamed, here and on their pods.
void MemoryStage::restore(const kube::Manifests& objects, const provider::NodeGroups& groups) {
  Adoption adoption(objects, groups);
  std::map<kube::Key, std::string> newNames;
  kube::Manifests gangs;
  std::set<kube::ObjectId> daemonSets;
  for (const auto& object : objects) {
    if (object->kind == Kind::kDaemonSet) daemonSets.insert(kube::idOf(*object));
  }
  for (const auto& object : objects) {
    if (object->kind == Kind::kPod && !isRestored(*kube::as<kube::Pod>(object), daemonSets))
      continue;
    const std::shared_ptr<kube::Object> copy = forSimulation(*object);
    if (copy->kind == Kind::kNode) adoption.adopt(*std::static_pointer_cast<kube::Node>(copy));
    if (copy->kind == Kind::kPodGroup ||
        (copy->kind == Kind::kPod && copy->meta.annotations.contains(kube::kGroupNameAnnotation))) {
      gangs.push_back(copy);
      continue;
    }
    cluster_->create(copy, kwok::ignoreReply);
    if (const std::string name = gangNameOf(object); !name.empty())
      newNames[{object->meta.ns, name}] = gangNameOf(copy);
  }
  for (const auto& object : gangs) {
    kube::ObjectMeta& meta = object->meta;
    const bool isGroup = object->kind == Kind::kPodGroup;
    const auto name = newNames.find(
        {meta.ns,
         isGroup ? meta.name : std::string(meta.annotations.get(kube::kGroupNameAnnotation))});
    if (name != newNames.end() && isGroup) {
      meta.name = name->second;
    } else if (name != newNames.end()) {
      meta.annotations.set(kube::kGroupNameAnnotation, name->second);
    }
    cluster_->create(object, kwok::ignoreReply);
  }
}

void MemoryStage::put(const kube::ObjectPtr& manifest) {
  const std::shared_ptr<kube::Object> wanted = forSimulation(*manifest);
  const kube::ObjectPtr current = cluster_->cached(manifest->kind, manifest->key());
  if (!current) return cluster_->create(wanted, kwok::ignoreReply);
  // A claim's spec can't change, and its status is not the manifest's to set.
  if (wanted->kind == Kind::kResourceClaim || wanted->kind == Kind::kPersistentVolumeClaim) return;
  keepFrom(current, wanted);
  cluster_->update(current, wanted, Cluster::Part::kMetadataAndSpec, kwok::ignoreReply);
}

std::string MemoryStage::start(const kube::ObjectPtr& manifest, std::string name,
                               const kube::StringMap::Entries& annotations) {
  const std::shared_ptr<kube::Object> run = kube::clone(*manifest);
  prepareRun(run, annotations);
  run->meta.name = name;
  for (int suffix = 2; cluster_->cached(run->kind, run->key()); ++suffix)
    run->meta.name = fmt::format("{}.{}", name, suffix);
  cluster_->create(run, kwok::ignoreReply);
  return run->meta.name;
}

bool MemoryStage::scale(const kube::ObjectId& id, std::int64_t replicas) {
  const auto current = kube::as<kube::Workload>(cluster_->cached(id.kind, id.key));
  if (!current) return false;
  const auto scaled = kube::copyOf(*current);
  scaled->replicas = replicas;
  cluster_->update(current, scaled, Cluster::Part::kMetadataAndSpec, kwok::ignoreReply);
  return true;
}

void MemoryStage::remove(const kube::ObjectId& id) {
  if (const kube::ObjectPtr object = cluster_->cached(id.kind, id.key))
    cluster_->remove(*object, Cluster::Grace::kDefault, kwok::ignoreStatus);
}

}  // namespace gpuscale::simulator
