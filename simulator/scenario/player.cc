#include "simulator/scenario/player.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "kube/codec/codec.h"
#include "kube/volcano.h"
#include "kwok/fake_node.h"
#include "kwok/kubelet/pod_runner.h"

namespace gpuscale::simulator {
namespace {

using kube::Kind;
using kwok::Cluster;

/// A node of a dump is nobody's to delete, and is judged without kwok's taint.
std::shared_ptr<kube::Object> forSimulation(const kube::Object& object) {
  std::shared_ptr<kube::Object> copy = kube::clone(object);
  if (object.kind == Kind::kNode) {
    kube::Node& node = *std::static_pointer_cast<kube::Node>(copy);
    node.providerId.clear();
    node.removeTaint(kwok::kKwokKey);
  }
  return copy;
}

/// The annotations that a Job's or a bare Pod's pods will carry.
kube::StringMap& podAnnotationsOf(const std::shared_ptr<kube::Object>& object) {
  if (object->kind == Kind::kPod) return object->meta.annotations;
  return std::static_pointer_cast<kube::Workload>(object)->pod.annotations;
}

/// The name of the PodGroup that Volcano would make for an object. Empty for other kinds.
std::string gangNameOf(const kube::ObjectPtr& object) {
  if (object->kind == Kind::kVolcanoJob) return kube::as<kube::VolcanoJob>(object)->groupName();
  return kube::isWorkload(object->kind) ? kube::groupNameOf(*kube::as<kube::Workload>(object)) : "";
}

/// The cluster gives each object a new uid, and a PodGroup is named after its owner's. So those of
/// a dump are renamed, here and on their pods.
void createDump(const kube::Manifests& objects, Cluster& cluster) {
  std::map<kube::Key, std::string> newNames;
  kube::Manifests gangs;
  for (const auto& object : objects) {
    if (object->kind == Kind::kPod && !kube::as<kube::Pod>(object)->isActive()) continue;
    const std::shared_ptr<kube::Object> copy = forSimulation(*object);
    if (copy->kind == Kind::kPodGroup ||
        (copy->kind == Kind::kPod && copy->meta.annotations.contains(kube::kGroupNameAnnotation))) {
      gangs.push_back(copy);
      continue;
    }
    cluster.create(copy, kwok::ignoreReply);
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
    cluster.create(object, kwok::ignoreReply);
  }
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

}  // namespace

std::string workloadKey(const kube::ObjectId& id) {
  const std::string kind =
      id.kind == Kind::kVolcanoJob ? "vcjob" : toLower(kube::infoOf(id.kind).name);
  return fmt::format("{}/{}/{}", id.key.ns, kind, id.key.name);
}

Player::Player(kwok::Clock& clock, kwok::MemoryCluster& cluster, const Scenario& scenario)
    : clock_(&clock),
      cluster_(&cluster),
      scenario_(&scenario),
      start_(clock.now()),
      lastPlayed_(start_),
      turns_(scenario.steps.size()),
      timer_(clock, [this] { playNext(); }) {
  createDump(scenario.cluster, cluster);
  for (std::size_t i = 0; i < scenario.steps.size(); ++i) scheduleNext(i);
  if (!isDone()) timer_.runBy(due_.begin()->first);
}

void Player::scheduleNext(std::size_t index) {
  const Step& step = scenario_->steps[index];
  const std::int64_t turn = turns_[index];
  if (const auto* trace = std::get_if<Trace>(&step.action)) {
    if (turn < std::ssize(trace->tasks))
      due_.emplace(start_ + step.at + trace->tasks[turn].arrival, index);
  } else if (turn < step.times) {
    due_.emplace(start_ + step.at + turn * step.every, index);
  }
}

void Player::playNext() {
  const std::size_t index = due_.extract(due_.begin()).value().second;
  const Step& step = scenario_->steps[index];
  std::visit([&](const auto& action) { play(step, action, turns_[index]++); }, step.action);
  lastPlayed_ = clock_->now();
  scheduleNext(index);
  if (!isDone()) timer_.runBy(due_.begin()->first);
}

void Player::play(const Step& /*step*/, const Apply& apply, std::int64_t /*turn*/) {
  for (const auto& object : apply.objects) {
    const std::shared_ptr<kube::Object> wanted = forSimulation(*object);
    const kube::ObjectPtr current = cluster_->cached(object->kind, object->key());
    if (object->kind == Kind::kJob || object->kind == Kind::kVolcanoJob ||
        object->kind == Kind::kPod) {
      startRun(wanted, apply.runFor);
    } else if (current && (object->kind == Kind::kResourceClaim ||
                           object->kind == Kind::kPersistentVolumeClaim)) {
      // Its spec can't change, and its status is not the manifest's to set.
    } else if (!current) {
      cluster_->create(wanted, kwok::ignoreReply);
    } else {
      keepFrom(current, wanted);
      cluster_->update(current, wanted, Cluster::Part::kMetadataAndSpec, kwok::ignoreReply);
    }
  }
}

void Player::play(const Step& step, const Scale& scale, std::int64_t /*turn*/) {
  const auto current =
      kube::as<kube::Workload>(cluster_->cached(scale.target.kind, scale.target.key));
  if (!current) {
    throw InputError(fmt::format("{}: {} does not exist at {}", step.location,
                                 workloadKey(scale.target),
                                 formatDuration(clock_->now() - start_)));
  }
  const auto scaled = kube::copyOf(*current);
  scaled->replicas = scale.replicas;
  cluster_->update(current, scaled, Cluster::Part::kMetadataAndSpec, kwok::ignoreReply);
}

void Player::play(const Step& /*step*/, const Delete& deletion, std::int64_t /*turn*/) {
  for (const kube::ObjectId& id : deletion.targets) {
    const auto runs = runs_.extract(id);
    for (const std::string& name : runs ? runs.mapped() : std::vector{id.key.name}) {
      const kube::ObjectPtr object = cluster_->cached(id.kind, {id.key.ns, name});
      if (object) cluster_->remove(*object, Cluster::Grace::kDefault, kwok::ignoreStatus);
    }
  }
}

/// A bare pod keeps its node, for want of a controller. A Job's pod can be evicted, and is
/// replaced.
void Player::play(const Step& /*step*/, const Trace& trace, std::int64_t turn) {
  const Task& task = trace.tasks[turn];
  std::shared_ptr<kube::Object> object;
  if (trace.evictable) {
    const auto job = std::make_shared<kube::Workload>(Kind::kJob);
    job->pod.spec = task.spec;
    object = job;
  } else {
    const auto pod = std::make_shared<kube::Pod>();
    pod->spec = task.spec;
    object = pod;
  }
  object->meta = {.name = task.name, .ns = "default"};
  podAnnotationsOf(object) = {{kWorkloadAnnotation, "default/trace/" + trace.name},
                              {kwok::kRunForAnnotation, formatDuration(task.runTime)}};
  if (!task.gpuTypes.empty()) podAnnotationsOf(object).set(kGpuTypesAnnotation, task.gpuTypes);
  createUnderFreeName(object);
}

/// Each apply of a Job or a Pod is a run of its own: train, train-2, train-3.
void Player::startRun(const std::shared_ptr<kube::Object>& object,
                      const std::optional<Duration>& runFor) {
  const kube::ObjectId id = kube::idOf(*object);
  const auto annotate = [&](kube::StringMap& annotations) {
    annotations.set(kWorkloadAnnotation, workloadKey(id));
    if (runFor) annotations.set(kwok::kRunForAnnotation, formatDuration(*runFor));
  };
  if (id.kind == Kind::kVolcanoJob) {
    kube::VolcanoJob& job = *std::static_pointer_cast<kube::VolcanoJob>(object);
    for (kube::VolcanoJob::Task& task : job.tasks) annotate(task.pod.annotations);
    job.finished = false;
  } else if (id.kind == Kind::kPod) {
    kube::Pod& pod = *std::static_pointer_cast<kube::Pod>(object);
    annotate(pod.meta.annotations);
    pod.phase = kube::Phase::kPending;
    pod.conditions.clear();
    pod.generatedClaims = {};
    pod.started.reset();
  } else {
    kube::Workload& job = *std::static_pointer_cast<kube::Workload>(object);
    annotate(job.pod.annotations);
    job.succeeded = 0;
    job.finished = false;
  }
  std::vector<std::string>& names = runs_[id];
  if (!names.empty()) object->meta.name += fmt::format("-{}", names.size() + 1);
  createUnderFreeName(object);
  names.push_back(object->meta.name);
}

void Player::createUnderFreeName(const std::shared_ptr<kube::Object>& object) {
  const std::string stem = object->meta.name;
  for (int suffix = 2; cluster_->cached(object->kind, object->key()); ++suffix) {
    object->meta.name = fmt::format("{}.{}", stem, suffix);
  }
  cluster_->create(object, kwok::ignoreReply);
}

}  // namespace gpuscale::simulator
