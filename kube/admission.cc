#include "kube/admission.h"

#include <fmt/format.h>

#include "base/text.h"
#include "kube/node.h"
#include "kube/small_kinds.h"
#include "kube/volcano.h"
#include "kube/workload.h"

namespace gpuscale::kube {
namespace {

constexpr std::int32_t kSystemPriority = 2'000'000'000;

/// A node that was written by hand has no conditions, and is meant to work.
void admitNode(Node& node) {
  if (findCondition(node.conditions, "Ready") == nullptr) node.markHealthy(node.meta.created);
  if (!node.isReady() && !node.hasTaint(kNotReadyTaint) && !node.hasTaint(kUnreachableTaint)) {
    node.taints.push_back({.key = kNotReadyTaint, .effect = kNoSchedule});
  }
}

/// Likewise a pod that was written by hand with its nodeName is meant to be running.
void admitPod(Pod& pod) {
  if (!pod.isBound() || pod.isFinished() || !pod.conditions.empty()) return;
  pod.phase = Phase::kRunning;
  pod.started = pod.meta.created;
  pod.conditions.push_back({.type = "Ready", .status = "True"});
}

/// A dump may hold a Deployment and its pods, but not the ReplicaSet that links them. Without it
/// the Deployment would seem to have no pods yet.
void restoreReplicaSets(Manifests& objects) {
  std::map<ObjectId, WorkloadPtr> workloads;
  for (const auto& object : objects) {
    if (isWorkload(object->kind)) workloads[idOf(*object)] = as<Workload>(object);
  }
  std::map<Key, std::shared_ptr<Workload>> restored;
  for (const auto& object : objects) {
    const auto id = object->kind == Kind::kPod ? controllerIdOf(*object) : std::nullopt;
    if (!id || id->kind != Kind::kReplicaSet || workloads.contains(*id)) continue;
    const std::string& name = id->key.name;
    const auto deployment =
        workloads.find({Kind::kDeployment, {id->key.ns, name.substr(0, name.rfind('-'))}});
    if (deployment == workloads.end()) continue;
    std::shared_ptr<Workload>& set = restored[id->key];
    if (!set) {
      set = std::make_shared<Workload>(Kind::kReplicaSet);
      set->meta = {.name = name, .ns = id->key.ns, .owners = {deployment->second->asOwner(true)}};
      set->pod = deployment->second->pod;
      set->replicas = 0;
    }
    if (as<Pod>(object)->isActive()) ++set->replicas;
  }
  for (const auto& [key, set] : restored) objects.push_back(set);
}

void addDaemonSetTolerations(PodSpecPtr& spec) {
  auto edited = copyOf(*spec);
  for (const char* key : {kNotReadyTaint, kUnreachableTaint}) {
    edited->tolerations.push_back({.key = key, .anyValue = true, .effect = kNoExecute});
  }
  for (const char* key :
       {kUnschedulableTaint, "node.kubernetes.io/disk-pressure",
        "node.kubernetes.io/memory-pressure", "node.kubernetes.io/pid-pressure"}) {
    edited->tolerations.push_back({.key = key, .anyValue = true, .effect = kNoSchedule});
  }
  spec = std::move(edited);
}

}  // namespace

Admission::Admission(Warnings& warnings)
    : warnings_(&warnings),
      priorities_{{"", {}},
                  {"system-cluster-critical", {kSystemPriority}},
                  {"system-node-critical", {kSystemPriority + 1000}}} {}

void Admission::admit(Manifests& objects) {
  restoreReplicaSets(objects);
  for (const auto& object : objects) {
    if (object->kind != Kind::kPriorityClass) continue;
    const auto priorityClass = as<PriorityClass>(object);
    priorities_[object->meta.name] = {priorityClass->value, priorityClass->preempts};
    if (priorityClass->globalDefault) priorities_[""] = priorities_[object->meta.name];
  }
  for (const auto& object : objects) {
    if (object->kind == Kind::kNode) {
      admitNode(*std::static_pointer_cast<Node>(object));
    } else if (object->kind == Kind::kPod) {
      Pod& pod = *std::static_pointer_cast<Pod>(object);
      admitPod(pod);
      admitPodSpec(pod.spec, pod);
    } else if (object->kind == Kind::kVolcanoJob) {
      for (VolcanoJob::Task& task : std::static_pointer_cast<VolcanoJob>(object)->tasks)
        admitPodSpec(task.pod.spec, *object);
    } else if (isWorkload(object->kind)) {
      PodSpecPtr& spec = std::static_pointer_cast<Workload>(object)->pod.spec;
      admitPodSpec(spec, *object);
      if (object->kind == Kind::kDaemonSet) addDaemonSetTolerations(spec);
    }
  }
}

void Admission::admitPodSpec(PodSpecPtr& spec, const Object& owner) {
  const auto where = [&] {
    return fmt::format("{} {}", infoOf(owner.kind).name, owner.key().toString());
  };
  if (!spec->priority) {
    const auto found = priorities_.find(spec->priorityClassName);
    if (found == priorities_.end()) {
      warnings_->add(
          "PriorityClass " + spec->priorityClassName,
          fmt::format("{}: priorityClassName: {} is not in the files; taken as priority 0", where(),
                      quote(spec->priorityClassName)));
    } else if (found->second.value != 0 || !found->second.preempts) {
      auto edited = copyOf(*spec);
      edited->priority = found->second.value;
      edited->preempts = spec->preempts && found->second.preempts;
      spec = std::move(edited);
    }
  }
}

}  // namespace gpuscale::kube
