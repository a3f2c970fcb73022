#include "simulator/control_plane/volcano_jobs.h"

#include <algorithm>
#include <utility>

namespace gpuscale::simulator {

using kube::Kind;
using kube::VolcanoJob;

VolcanoJobController::VolcanoJobController(kwok::Clock& clock, kwok::MemoryCluster& cluster)
    : cluster_(&cluster), batch_(clock, std::bind_front(&VolcanoJobController::sync, this)) {
  kwok::watch<VolcanoJob>(cluster, Kind::kVolcanoJob, lifetime_,
                          std::bind_front(&VolcanoJobController::onJob, this));
  kwok::watch<kube::Pod>(cluster, Kind::kPod, lifetime_,
                         std::bind_front(&VolcanoJobController::onPod, this));
  cluster.watch(Kind::kPodGroup, lifetime_.guard([this](const kube::ObjectPtr& before,
                                                        const kube::ObjectPtr& after) {
    if (const auto job = kube::volcanoJobOf(after ? *after : *before)) batch_.add(*job);
  }));
}

void VolcanoJobController::onJob(const kube::VolcanoJobPtr& before,
                                 const kube::VolcanoJobPtr& after) {
  if (after) return batch_.add(after->key());
  deleteDependents(*before, runs_[before->key()]);
  runs_.erase(before->key());
}

void VolcanoJobController::onPod(const kube::PodPtr& before, const kube::PodPtr& after) {
  const kube::Pod& pod = after ? *after : *before;
  const std::optional<kube::Key> key = kube::volcanoJobOf(pod);
  if (!key) return;
  batch_.add(*key);
  Run& run = runs_[*key];
  if (after && after->isActive()) {
    run.active[pod.meta.name] = after;
  } else if (run.active.erase(pod.meta.name) > 0 || !before) {
    const std::string task(pod.meta.annotations.get(kube::kTaskAnnotation));
    if (pod.phase == kube::Phase::kSucceeded) {
      run.succeeded[task].insert(pod.meta.name);
    } else {
      run.disturbed.insert(task);
    }
  }
}

void VolcanoJobController::sync(const kube::Key& key) {
  const auto job = kube::as<VolcanoJob>(cluster_->cached(Kind::kVolcanoJob, key));
  Run& run = runs_[key];
  if (!job) {
    if (run.active.empty()) runs_.erase(key);
    return;
  }
  if (job->finished || isComplete(*job, run)) return remove(*job);
  const auto disturbed = std::exchange(run.disturbed, {});
  run.lacksPods = run.lacksPods || !disturbed.empty();
  const auto callsForRestart = [&](const VolcanoJob::Task& task) {
    return task.restartsJob && disturbed.contains(task.name);
  };
  if (std::ranges::any_of(job->tasks, callsForRestart)) return restart(*job, run);

  const auto group =
      kube::as<kube::PodGroup>(cluster_->cached(Kind::kPodGroup, {key.ns, job->groupName()}));
  if (!group) {
    const std::shared_ptr<kube::PodGroup> made = job->makeGroup();
    if (!run.active.empty()) made->phase = "Inqueue";  // A dump has its pods, but not its PodGroup.
    cluster_->create(made, kwok::ignoreReply);
  } else if (!group->isHeld() && std::exchange(run.lacksPods, false)) {
    createMissingPods(*job, run);
  }
}

bool VolcanoJobController::isComplete(const VolcanoJob& job, Run& run) {
  std::int64_t replicas = 0;
  std::int64_t succeeded = 0;
  for (const VolcanoJob::Task& task : job.tasks) {
    const std::int64_t count = std::ssize(run.succeeded[task.name]);
    if (task.completesJob && count > 0 && count >= task.replicas) return true;
    replicas += task.replicas;
    succeeded += count;
  }
  return succeeded >= std::min(job.minSuccess.value_or(replicas), replicas);
}

/// The events of these deletions bring the next sync, which starts from nothing.
void VolcanoJobController::restart(const VolcanoJob& job, Run& run) {
  if (++run.restarts >= job.maxRetry) return remove(job);
  deleteDependents(job, run);
  run.succeeded.clear();
}

void VolcanoJobController::createMissingPods(const VolcanoJob& job, Run& run) {
  for (const VolcanoJob::Task& task : job.tasks) {
    for (std::int64_t index = 0; index < task.replicas; ++index) {
      const std::shared_ptr<kube::Pod> pod = job.makePod(task, index);
      if (!run.active.contains(pod->meta.name) &&
          !run.succeeded[task.name].contains(pod->meta.name))
        cluster_->create(pod, kwok::ignoreReply);
    }
  }
}

void VolcanoJobController::deleteDependents(const VolcanoJob& job, Run& run) {
  for (const auto& [name, pod] : std::exchange(run.active, {})) remove(*pod);
  if (const kube::ObjectPtr group =
          cluster_->cached(Kind::kPodGroup, {job.meta.ns, job.groupName()}))
    remove(*group);
}

void VolcanoJobController::remove(const kube::Object& object) {
  cluster_->remove(object, kwok::Cluster::Grace::kDefault, kwok::ignoreStatus);
}

}  // namespace gpuscale::simulator
