#include "simulator/result/recorder.h"

#include <algorithm>

#include "simulator/scenario/player.h"

namespace gpuscale::simulator {
namespace {

using kube::Kind;
using kube::PodPtr;

bool isEvicted(const PodPtr& pod) {
  return pod && kube::isTrue(pod->conditions, "DisruptionTarget");
}

Waits percentilesOf(std::vector<Duration> waits) {
  if (waits.empty()) return {};
  std::ranges::sort(waits);
  const auto at = [&](std::size_t percent) {
    return waits[divideUp<std::size_t>(waits.size() * percent, 100) - 1];
  };
  return {at(50), at(95), at(99), waits.back()};
}

}  // namespace

Recorder::Recorder(kwok::Clock& clock, kwok::Cluster& cluster, const provider::NodeGroups& groups)
    : clock_(&clock),
      cluster_(&cluster),
      groups_(&groups),
      start_(clock.now()),
      lastCompletion_(start_),
      gpus_(clock, cluster, groups) {
  kwok::watch<kube::Workload>(
      cluster, Kind::kReplicaSet, lifetime_,
      [this](const kube::WorkloadPtr& /*before*/, const kube::WorkloadPtr& after) {
        if (after) replicaSets_[kube::idOf(*after)] = after;
      });
  kwok::watch<kube::Node>(cluster, Kind::kNode, lifetime_,
                          std::bind_front(&Recorder::onNode, this));
  kwok::watch<kube::Pod>(cluster, Kind::kPod, lifetime_, std::bind_front(&Recorder::onPod, this));
  cluster.watch(Kind::kVolcanoJob, [](const auto&, const auto&) {});  // For the cache.
  kwok::watch<kube::PodGroup>(cluster, Kind::kPodGroup, lifetime_,
                              std::bind_front(&Recorder::onPodGroup, this));
}

void Recorder::onNode(const kube::NodePtr& before, const kube::NodePtr& after) {
  if (before && after) return;
  const kube::Node& node = after ? *after : *before;
  const std::int64_t sign = after ? 1 : -1;
  allNodes_.change(sign, clock_->now());
  const std::optional<provider::InstanceId> id = provider::parseProviderId(node.providerId);
  const provider::NodeGroup* group = id ? groups_->find(id->group) : nullptr;
  if (group != nullptr) nodes_[group->name].change(sign, clock_->now());
}

void Recorder::onPod(const PodPtr& before, const PodPtr& after) {
  const kube::Pod& pod = after ? *after : *before;
  if (pod.isDaemonSetPod()) return;
  if (pod.phase == kube::Phase::kSucceeded) lastCompletion_ = clock_->now();
  const bool isLostWithItsNode = !after && pod.phase == kube::Phase::kRunning &&
                                 !pod.meta.deleted &&
                                 !cluster_->cached(Kind::kNode, {"", pod.nodeName});
  if ((isEvicted(after) || isLostWithItsNode) && !isEvicted(before))
    ++tallies_[workloadOf(pod)].pods.evicted;
  countWait(before, after);
}

void Recorder::onPodGroup(const kube::PodGroupPtr& before, const kube::PodGroupPtr& after) {
  if (!before && after->isHeld()) expectPodsOf(*after);
  if (after) return;
  const auto expected = expected_.extract(before->key());
  if (!expected) return;
  for (const kube::Key& key : expected.mapped()) {
    const auto waiting = waiting_.find(key);
    if (waiting == waiting_.end() || waiting->second.isMade) continue;
    tallies_[waiting->second.workload].waits.push_back(clock_->now() - waiting->second.since);
    waiting_.erase(waiting);
  }
}

/// A Volcano Job's pods count, and wait, from its submission, though they are made only later.
void Recorder::expectPodsOf(const kube::PodGroup& group) {
  const std::optional<kube::Key> owner = kube::volcanoJobOf(group);
  const auto job =
      owner ? kube::as<kube::VolcanoJob>(cluster_->cached(Kind::kVolcanoJob, *owner)) : nullptr;
  if (!job) return;
  for (const kube::VolcanoJob::Task& task : job->tasks) {
    for (std::int64_t index = 0; index < task.replicas; ++index) {
      const PodPtr pod = job->makePod(task, index);
      if (cluster_->cached(Kind::kPod, pod->key()) || waiting_.contains(pod->key())) continue;
      const Waiting& waiting = waiting_[pod->key()] = {pod, workloadOf(*pod), clock_->now(), false};
      ++tallies_[waiting.workload].pods.total;
      expected_[group.key()].push_back(pod->key());
    }
  }
}

void Recorder::countWait(const PodPtr& before, const PodPtr& after) {
  const bool waits = after && after->phase == kube::Phase::kPending;
  if (waits && !before) {
    const auto [entry, isNew] =
        waiting_.try_emplace(after->key(), Waiting{after, workloadOf(*after), clock_->now()});
    entry->second.isMade = true;
    if (isNew) ++tallies_[entry->second.workload].pods.total;
  }
  if (waits || !before || before->phase != kube::Phase::kPending) return;
  const auto waiting = waiting_.extract(before->key());
  Tally& tally = tallies_[waiting.mapped().workload];
  tally.waits.push_back(clock_->now() - waiting.mapped().since);
  if (after) ++tally.pods.scheduled;
}

std::string Recorder::workloadOf(const kube::Pod& pod) const {
  if (const std::string* named = pod.meta.annotations.find(kWorkloadAnnotation)) return *named;
  return workloadKey(kube::topOwnerOf(pod, [this](const kube::ObjectId& id) {
    const auto found = replicaSets_.find(id);
    return found == replicaSets_.end() ? nullptr : found->second;
  }));
}

Result Recorder::finish(Time end, const Explain& explain) const {
  Result result{.simulated = end - start_,
                .gpuHoursProvisioned = gpus_.provisionedHours(end),
                .gpuHoursAllocated = gpus_.allocatedHours(end)};
  addGroups(end, result);
  addWorkloads(end, result);
  addPending(explain, result);
  return result;
}

void Recorder::addGroups(Time end, Result& result) const {
  double total = 0;
  bool isPriced = true;
  for (const provider::NodeGroup& group : groups_->groups) {
    const auto found = nodes_.find(group.name);
    const Level level = found == nodes_.end() ? Level() : found->second;
    GroupResult line{group.name, level.peak(), level.value(), level.hoursUntil(end)};
    if (group.pricePerHour) line.cost = line.nodeHours * *group.pricePerHour;
    total += line.cost.value_or(0);
    isPriced = isPriced && (line.cost || line.peak == 0);
    result.groups.push_back(line);
  }
  if (isPriced) result.cost = total;
}

void Recorder::addWorkloads(Time end, Result& result) const {
  std::map<std::string, Tally> tallies = tallies_;
  for (const auto& [key, waiting] : waiting_)
    tallies[waiting.workload].waits.push_back(end - waiting.since);
  std::vector<Duration> allWaits;
  PodCounts& all = result.overall.pods;
  for (const auto& [name, tally] : tallies) {
    result.workloads[name] = {tally.pods, percentilesOf(tally.waits)};
    allWaits.insert(allWaits.end(), tally.waits.begin(), tally.waits.end());
    all.total += tally.pods.total;
    all.scheduled += tally.pods.scheduled;
    all.evicted += tally.pods.evicted;
  }
  result.overall.waits = percentilesOf(std::move(allWaits));
}

void Recorder::addPending(const Explain& explain, Result& result) const {
  std::map<std::pair<const kube::PodSpec*, std::string_view>, estimator::Reasons> known;
  std::map<std::pair<std::string, estimator::Reasons>, std::int64_t> counts;
  for (const auto& [key, waiting] : waiting_) {
    const auto [reasons, isNew] = known.try_emplace(
        {waiting.pod->spec.get(), waiting.pod->meta.annotations.get(kube::kGroupNameAnnotation)});
    if (isNew) reasons->second = explain(*waiting.pod);
    ++counts[{waiting.workload, reasons->second}];
  }
  for (const auto& [line, count] : counts)
    result.pending.push_back({line.first, count, line.second});
}

}  // namespace gpuscale::simulator
