#include "simulator/result/recorder.h"

#include <algorithm>

#include "gpu/volcano.h"
#include "kwok/kubelet/pod_runner.h"
#include "simulator/scenario/scenario.h"

namespace gpuscale::simulator {
namespace {

using kube::Kind;
using kube::PodPtr;

bool isToEnd(const PodPtr& pod) {
  if (!pod || pod->phase != kube::Phase::kRunning) return false;
  const std::string* runFor = pod->meta.annotations.find(kwok::kRunForAnnotation);
  return runFor != nullptr && *runFor != "never";
}

std::vector<WaitBin> binsOf(std::span<const Duration> waits) {
  using namespace std::chrono_literals;
  std::vector<WaitBin> bins = {{1s},    {10s},   {30s}, {1min}, {2min}, {3min}, {5min},
                               {10min}, {30min}, {1h},  {3h},   {12h},  {24h},  {Duration::max()}};
  for (const Duration wait : waits)
    ++std::ranges::lower_bound(bins, wait, {}, &WaitBin::upTo)->pods;
  while (!bins.empty() && bins.back().pods == 0) bins.pop_back();
  return bins;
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

bool isEvicted(const PodPtr& pod) {
  return pod && kube::isTrue(pod->conditions, "DisruptionTarget");
}

Likeness likenessOf(const kube::Pod& pod) {
  const std::optional<gpu::CardAsk> ask = gpu::cardAskOf(*pod.spec, pod.meta.annotations);
  return {pod.spec, pod.meta.ns, std::string(pod.meta.annotations.get(kube::kGroupNameAnnotation)),
          ask ? ask->key() : ""};
}

Recorder::Recorder(kwok::Clock& clock, kwok::Cluster& cluster, const provider::NodeGroups& groups,
                   Scope scope)
    : clock_(&clock),
      cluster_(&cluster),
      groups_(&groups),
      scope_(scope),
      start_(clock.now()),
      lastCompletion_(start_),
      allNodes_(start_),
      pending_(start_),
      gpus_(clock, cluster, groups) {
  for (const provider::NodeGroup& group : groups.groups) nodes_.emplace(group.name, start_);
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

bool Recorder::counts(const kube::Pod& pod) const {
  return !pod.isDaemonSetPod() &&
         (scope_ == Scope::kAllPods || pod.meta.labels.contains(kScenarioLabel));
}

void Recorder::onNode(const kube::NodePtr& before, const kube::NodePtr& after) {
  if (before && after) return;
  const kube::Node& node = after ? *after : *before;
  const std::int64_t sign = after ? 1 : -1;
  const std::optional<provider::InstanceId> id = provider::parseProviderId(node.providerId);
  const provider::NodeGroup* group = id ? groups_->find(id->group) : nullptr;
  if (group == nullptr) return;
  nodes_.at(group->name).change(sign, clock_->now());
  allNodes_.change(sign, clock_->now());
}

void Recorder::onPod(const PodPtr& before, const PodPtr& after) {
  const kube::Pod& pod = after ? *after : *before;
  if (!counts(pod)) return;
  podsToEnd_ += (isToEnd(after) ? 1 : 0) - (isToEnd(before) ? 1 : 0);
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
    if (waiting != waiting_.end() && !waiting->second.isMade) endWait(key, false);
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
      if (!counts(*pod) || cluster_->cached(Kind::kPod, pod->key()) ||
          waiting_.contains(pod->key()))
        continue;
      startWait(pod).isMade = false;
      expected_[group.key()].push_back(pod->key());
    }
  }
}

void Recorder::countWait(const PodPtr& before, const PodPtr& after) {
  const bool waits = after && after->phase == kube::Phase::kPending;
  // A real watch may first tell of a pod when it runs already.
  const bool isNew = !before && (waits || scope_ == Scope::kOwnPods);
  if (isNew) startWait(after).isMade = true;
  if (waits) {
    if (!isNew && scope_ == Scope::kOwnPods) startWait(after).pod = after;  // For its condition.
  } else if (isNew || (before && before->phase == kube::Phase::kPending)) {
    endWait((after ? after : before)->key(), after != nullptr);
  }
}

/// Does nothing for a pod that waits already.
Recorder::Waiting& Recorder::startWait(const PodPtr& pod) {
  const auto [entry, isNew] = waiting_.try_emplace(pod->key());
  if (!isNew) return entry->second;
  entry->second = {pod, workloadOf(*pod), clock_->now()};
  ++tallies_[entry->second.workload].pods.total;
  pending_.change(1, clock_->now());
  return entry->second;
}

void Recorder::endWait(const kube::Key& key, bool hasRun) {
  const auto waiting = waiting_.extract(key);
  if (!waiting) return;
  Tally& tally = tallies_[waiting.mapped().workload];
  tally.waits.push_back(clock_->now() - waiting.mapped().since);
  if (hasRun) ++tally.pods.scheduled;
  pending_.change(-1, clock_->now());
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
                .gpuHoursAllocated = gpus_.allocatedHours(end),
                .nodes = allNodes_.seriesUntil(end),
                .pendingPods = pending_.seriesUntil(end),
                .gpusProvisioned = gpus_.provisioned(end),
                .gpusAllocated = gpus_.allocated(end)};
  addGroups(end, result);
  addWorkloads(end, result);
  addPending(explain, result);
  return result;
}

void Recorder::addGroups(Time end, Result& result) const {
  double total = 0;
  bool isPriced = true;
  for (const provider::NodeGroup& group : groups_->groups) {
    const Level& level = nodes_.at(group.name);
    GroupResult line{group.name, level.peak(), level.value(), level.hoursUntil(end)};
    if (group.pricePerHour) line.cost = line.nodeHours * *group.pricePerHour;
    total += line.cost.value_or(0);
    isPriced = isPriced && (line.cost || line.peak == 0);
    line.nodes = level.seriesUntil(end);
    result.groups.push_back(std::move(line));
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
  result.waitBins = binsOf(allWaits);
  result.overall.waits = percentilesOf(std::move(allWaits));
}

void Recorder::addPending(const Explain& explain, Result& result) const {
  std::map<Likeness, estimator::Reasons> known;
  std::map<std::pair<std::string, estimator::Reasons>, std::int64_t> counts;
  std::map<kube::Key, const Waiting*> inOrder;
  for (const auto& [key, waiting] : waiting_) inOrder.emplace(key, &waiting);
  for (const auto& [key, entry] : inOrder) {
    const Waiting& waiting = *entry;
    const auto [reasons, isNew] = known.try_emplace(likenessOf(*waiting.pod));
    if (isNew) reasons->second = explain(*waiting.pod);
    ++counts[{waiting.workload, reasons->second}];
  }
  for (const auto& [line, count] : counts)
    result.pending.push_back({line.first, count, line.second});
}

}  // namespace gpuscale::simulator
