#include "simulator/result/biographer.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace gpuscale::simulator {
namespace {

using kube::PodPtr;

/// Of a long wait's decisions, this many of the first and of the last are told.
constexpr std::size_t kDecisionsAtEachEnd = 8;

std::string describeRequests(const kube::PodSpec& spec) {
  std::vector<std::string> parts;
  for (const auto& [name, amount] : spec.totalRequests()) {
    if (!amount.isZero()) parts.push_back(fmt::format("{} {}", name, amount.toString()));
  }
  for (const kube::PodClaim& claim : spec.claims) parts.push_back("the claim " + claim.source);
  return parts.empty() ? "nothing" : fmt::format("{}", fmt::join(parts, ", "));
}

std::string describeEviction(const kube::Pod& pod) {
  const std::string& reason = kube::findCondition(pod.conditions, "DisruptionTarget")->reason;
  if (reason == "PreemptionByScheduler") return "preempted for a pod of higher priority";
  if (reason == "EvictionByEvictionAPI")
    return fmt::format("evicted, as {} is drained", pod.nodeName);
  return "evicted: " + reason;
}

}  // namespace

Biographer::Biographer(kwok::Clock& clock, kwok::Cluster& cluster, const Recorder& recorder,
                       std::string name, WhyUnscheduled why)
    : clock_(&clock),
      cluster_(&cluster),
      recorder_(&recorder),
      name_(std::move(name)),
      why_(std::move(why)),
      start_(clock.now()) {
  kwok::watch<kube::Pod>(cluster, kube::Kind::kPod, lifetime_,
                         std::bind_front(&Biographer::onPod, this));
}

void Biographer::onDecision(Topic topic, const std::string& text) {
  if (!waiting_.empty() && topic != Topic::kScaleDown && topic != Topic::kKept)
    decisions_.emplace_back(clock_->now() - start_, "autoscaler: " + text);
}

bool Biographer::fitsName(const kube::Pod& pod) const {
  const auto isNamed = [&](const std::string& name) {
    return name_ == name || name_ == kube::Key{pod.meta.ns, name}.toString();
  };
  if (isNamed(pod.meta.name)) return true;
  if (const kube::OwnerReference* owner = pod.controller();
      owner != nullptr && isNamed(owner->name))
    return true;
  const std::string workload = recorder_->workloadOf(pod);
  return workload == name_ || workload.ends_with('/' + name_) ||
         isNamed(workload.substr(workload.rfind('/') + 1));
}

void Biographer::onPod(const PodPtr& before, const PodPtr& after) {
  const kube::Pod& pod = after ? *after : *before;
  if (!before && recorder_->counts(pod) && fitsName(pod)) begin(after);
  if (longest_ && longest_->pod->meta.uid == pod.meta.uid) return advance(*longest_, before, after);
  const auto found = waiting_.find(pod.meta.uid);
  if (found == waiting_.end()) return;
  Life& life = found->second;
  const bool waits = after && after->phase == kube::Phase::kPending;
  if (!waits) life.wait = clock_->now() - life.submitted;
  advance(life, before, after);
  if (waits) return;
  if (!longest_ || life.wait > longest_->wait) {
    addDecisions(life);
    longest_ = std::move(life);
  }
  waiting_.erase(found);
  if (waiting_.empty()) decisions_.clear();
}

void Biographer::begin(const PodPtr& pod) {
  ++fitted_;
  Life& life = waiting_[pod->meta.uid] = {pod, clock_->now(), decisions_.size()};
  life.story = {pod->key().toString(), recorder_->workloadOf(*pod)};
  tell(life, "submitted; it asks for " + describeRequests(*pod->spec));
}

void Biographer::advance(Life& life, const PodPtr& before, const PodPtr& after) {
  if (!after) {
    if (before->isFinished() || isEvicted(before)) return;
    const bool isLost = before->isBound() && !before->meta.deleted &&
                        !cluster_->cached(kube::Kind::kNode, {"", before->nodeName});
    return tell(life, isLost ? "lost with its node" : "deleted");
  }
  life.pod = after;
  const auto becomes = [&](const auto& is) { return is(after) && !(before && is(before)); };
  if (becomes(std::mem_fn(&kube::Pod::isUnschedulable))) {
    Likeness likeness = likenessOf(*after);
    if (lastReason_.at != clock_->now() || lastReason_.likeness != likeness)
      lastReason_ = {clock_->now(), std::move(likeness), why_(*after)};
    tell(life, lastReason_.text.empty() ? "unschedulable" : "unschedulable: " + lastReason_.text);
  }
  if (becomes(std::mem_fn(&kube::Pod::isBound))) tell(life, describeBinding(*after));
  if (becomes([](const PodPtr& pod) { return pod->phase == kube::Phase::kRunning; }))
    tell(life, "runs, after a wait of " + formatDuration(life.wait.value_or(Duration())));
  if (becomes(isEvicted)) tell(life, describeEviction(*after));
  if (becomes(std::mem_fn(&kube::Pod::isFinished))) tell(life, "has ended");
}

void Biographer::addDecisions(Life& life) const {
  auto& events = life.story.events;
  const auto first = decisions_.begin() + static_cast<std::ptrdiff_t>(life.firstDecision);
  const std::int64_t leftOut = (decisions_.end() - first) - std::int64_t{2 * kDecisionsAtEachEnd};
  decltype(life.story.events) told(first,
                                   leftOut > 1 ? first + kDecisionsAtEachEnd : decisions_.end());
  if (leftOut > 1) {
    told.emplace_back(told.back().first, fmt::format("autoscaler: ... and {} more", leftOut));
    told.insert(told.end(), decisions_.end() - kDecisionsAtEachEnd, decisions_.end());
  }
  // They follow from its being turned down, and lead to its binding, also within one moment.
  const auto place = std::ranges::find_if(events, [](const auto& event) {
    return !event.second.starts_with("submitted") && !event.second.starts_with("unschedulable");
  });
  events.insert(place, told.begin(), told.end());
  std::ranges::stable_sort(events, {}, [](const auto& event) { return event.first; });
}

std::string Biographer::describeBinding(const kube::Pod& pod) const {
  const kube::ObjectPtr node = cluster_->cached(kube::Kind::kNode, {"", pod.nodeName});
  if (!node || node->meta.created <= start_) return "bound to " + pod.nodeName;
  return fmt::format(
      "bound to {}, which came at {}", pod.nodeName,
      formatDuration(std::chrono::round<std::chrono::seconds>(node->meta.created - start_)));
}

void Biographer::tell(Life& life, std::string text) const {
  life.story.events.emplace_back(clock_->now() - start_, std::move(text));
}

Story Biographer::finish(const Result& result, const Recorder::Explain& explain) const {
  const auto oldest = std::ranges::min_element(waiting_, {}, [](const auto& entry) {
    return std::tie(entry.second.submitted, entry.second.story.pod);
  });
  std::optional<Life> life = longest_;
  if (oldest != waiting_.end() &&
      (!life || start_ + result.simulated - oldest->second.submitted >= life->wait)) {
    life = oldest->second;
    addDecisions(*life);
    life->story.events.emplace_back(result.simulated,
                                    "still waits: " + estimator::describe(explain(*life->pod)));
  }
  if (life) {
    life->story.among = fitted_;
    return life->story;
  }
  std::vector<std::string_view> workloads;
  workloads.reserve(result.workloads.size());
  for (const auto& [key, workload] : result.workloads) workloads.emplace_back(key);
  throw InputError(
      fmt::format("--explain: no pod is called {}, or belongs to it; {}", quote(name_),
                  workloads.empty() ? "none was submitted" : suggest(name_, workloads)));
}

}  // namespace gpuscale::simulator
