#include "simulator/control_plane/volcano_queue.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "gpu/volcano.h"
#include "kube/small_kinds.h"

namespace gpuscale::simulator {
namespace {

using kube::Kind;

constexpr const char* kInqueue = "Inqueue";

void addAmounts(auto& sums, const kube::ResourceList& resources, int sign) {
  for (const auto& [name, quantity] : resources)
    sums[name] += sign * static_cast<double>(kube::toAmount(name, quantity));
}

double amountIn(const auto& sums, std::string_view name) {
  const auto found = sums.find(name);
  return found == sums.end() ? 0 : found->second;
}

std::string describeShortage(const char* plugin, const std::string& name, double needed,
                             double left, double total) {
  const auto text = [&](double amount) {
    return kube::formatAmount(name, std::llround(std::clamp(std::floor(amount), 0.0, 9e18)));
  };
  return fmt::format("{}: needs {}, and the plugin {} leaves {} of the cluster's {}", name,
                     text(needed), plugin, text(left), text(total));
}

kube::Key gangKeyOf(const kube::Pod& pod) {
  return {pod.meta.ns, std::string(pod.meta.annotations.get(kube::kGroupNameAnnotation))};
}

}  // namespace

VolcanoQueue::VolcanoQueue(kwok::Clock& clock, kwok::MemoryCluster& cluster,
                           scheduler::EnqueuePolicy rules)
    : clock_(&clock), cluster_(&cluster), rules_(rules), timer_(clock, [this] { run(); }) {
  kwok::watch<kube::PodGroup>(cluster, Kind::kPodGroup, lifetime_,
                              std::bind_front(&VolcanoQueue::onGroup, this));
}

std::string VolcanoQueue::explain(const kube::Pod& pod) const {
  const auto found = gangs_.find(gangKeyOf(pod));
  if (found == gangs_.end()) return "";
  const Gang& gang = found->second;
  if (!gang.group || !gang.group->isHeld()) return "";
  return fmt::format("its PodGroup is held in Pending{}; {}",
                     kube::volcanoJobOf(*gang.group)
                         ? ", so the Job has no pods that cluster-autoscaler could see"
                         : "",
                     whyHeld(gang.minimum));
}

void VolcanoQueue::onGroup(const kube::PodGroupPtr& before, const kube::PodGroupPtr& after) {
  // A scenario with no PodGroup pays nothing for the sums.
  if (!std::exchange(isWatching_, true)) {
    kwok::watch<kube::Node>(*cluster_, Kind::kNode, lifetime_,
                            std::bind_front(&VolcanoQueue::onNode, this));
    kwok::watch<kube::Pod>(*cluster_, Kind::kPod, lifetime_,
                           std::bind_front(&VolcanoQueue::onPod, this));
  }
  const kube::Key key = (after ? after : before)->key();
  Gang& gang = gangs_[key];
  countGang(gang, -1);
  gang.group = after;
  gang.minimum.clear();
  if (after) {
    const auto priority = kube::as<kube::PriorityClass>(
        cluster_->cached(Kind::kPriorityClass, {"", after->priorityClassName}));
    gang.ticket = {priority ? -std::int64_t{priority->value} : 0, after->meta.created, key};
    addAmounts(gang.minimum, after->minResources, 1);
    gang.minimum.erase(gpu::kVgpuMemoryPercentage);
  }
  countGang(gang, 1);
  changed_.insert(key);
  wake();
}

void VolcanoQueue::onNode(const kube::NodePtr& before, const kube::NodePtr& after) {
  if (before && before->isReady()) addAmounts(total_, before->allocatable, -1);
  if (after && after->isReady()) addAmounts(total_, after->allocatable, 1);
  wake();
}

void VolcanoQueue::onPod(const kube::PodPtr& before, const kube::PodPtr& after) {
  const auto takesRoom = [](const kube::PodPtr& pod) {
    return pod && pod->isBound() && !pod->isFinished();
  };
  if (takesRoom(before) == takesRoom(after)) return;
  if (takesRoom(after)) return countPod(*after, 1);
  countPod(*before, -1);
}

void VolcanoQueue::countPod(const kube::Pod& pod, int sign) {
  const kube::ResourceList requests = pod.spec->totalRequests();
  addAmounts(claims_.overcommit, requests, sign);
  if (const kube::Key key = gangKeyOf(pod); !key.name.empty()) {
    Gang& gang = gangs_[key];
    countGang(gang, -1);
    addAmounts(gang.allocated, requests, sign);
    gang.bound += sign;
    countGang(gang, 1);
    changed_.insert(key);
  } else if (pod.spec->schedulerName == kube::kVolcanoScheduler) {
    addAmounts(claims_.proportion, requests, sign);  // It is a gang by itself.
  }
  wake();
}

void VolcanoQueue::countGang(const Gang& gang, int sign) {
  if (!gang.group) return;
  const bool isHeld = gang.group->isHeld();
  if (isHeld && sign > 0) {
    held_[gang.minimum].insert(gang.ticket);
  } else if (isHeld) {
    std::set<Ticket>& line = held_[gang.minimum];
    line.erase(gang.ticket);
    if (line.empty()) held_.erase(gang.minimum);
  }
  const bool waits = gang.group->phase == kInqueue;
  const bool isPromised = waits || (!isHeld && gang.bound >= gang.group->quorum.pods);
  for (const auto& [name, minimum] : gang.minimum) {
    // What a gang has beyond its minimum could be taken back, and does not count.
    const double has = std::min(amountIn(gang.allocated, name), minimum);
    claims_.proportion[name] += sign * (isPromised ? minimum : has);
    if (isPromised) claims_.overcommit[name] += sign * (waits ? minimum : minimum - has);
  }
}

void VolcanoQueue::wake() {
  if (!held_.empty() || !changed_.empty()) timer_.runBy(clock_->now());
}

/// Each write brings an event and so another run, which counts it.
void VolcanoQueue::run() {
  bool hasWritten = false;
  for (const kube::Key& key : std::exchange(changed_, {})) {
    const Gang& gang = gangs_[key];
    if (!gang.group) {
      if (gang.bound == 0) gangs_.erase(key);
      continue;
    }
    const bool runs = gang.bound >= std::max<std::int64_t>(gang.group->quorum.pods, 1);
    if (runs ? gang.group->phase == "Running" : !gang.group->phase.empty()) continue;
    setPhase(gang.group, runs ? "Running" : "Pending");
    hasWritten = true;
  }
  if (!hasWritten) admitNext();
}

/// One that does not pass holds up no other.
void VolcanoQueue::admitNext() {
  const Ticket* first = nullptr;
  for (const auto& [minimum, line] : held_) {
    if ((first == nullptr || *line.begin() < *first) && whyHeld(minimum).empty())
      first = &*line.begin();
  }
  if (first != nullptr) setPhase(gangs_.at(first->key).group, kInqueue);
}

std::string VolcanoQueue::whyHeld(const Sums& minimum) const {
  // Of several shortages, that of a GPU says the most. Such names sort after cpu and memory.
  for (const auto& [name, needed] : minimum | std::views::reverse) {
    if (needed <= 0) continue;
    const double total = amountIn(total_, name);
    if (const double left = total - amountIn(claims_.proportion, name);
        rules_.proportion && needed > left) {
      return describeShortage("proportion", name, needed, left, total);
    }
    if (!rules_.overcommitFactor) continue;
    const double left = (total * *rules_.overcommitFactor) - amountIn(claims_.overcommit, name);
    if (needed > left) return describeShortage("overcommit", name, needed, left, total);
  }
  return "";
}

void VolcanoQueue::setPhase(const kube::PodGroupPtr& group, const char* phase) {
  const auto next = kube::copyOf(*group);
  next->phase = phase;
  cluster_->update(group, next, kwok::Cluster::Part::kStatus, kwok::ignoreReply);
}

}  // namespace gpuscale::simulator
