#include "kwok/kubelet/pod_runner.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "kwok/kubelet/node_keeper.h"

namespace gpuscale::kwok {
namespace {

using kube::Kind;

constexpr const char* kKwokRunTime = "pod-complete.stage.kwok.x-k8s.io/delay";

std::shared_ptr<kube::Pod> started(const kube::Pod& pod, Time now) {
  auto next = kube::copyOf(pod);
  next->phase = kube::Phase::kRunning;
  next->started = pod.started.value_or(now);
  const auto meet = [&](const std::string& type) {
    kube::setCondition(next->conditions, {.type = type, .status = "True", .lastTransition = now});
  };
  for (const char* type : {"Initialized", "ContainersReady", "Ready"}) meet(type);
  std::ranges::for_each(pod.spec->readinessGates, meet);
  return next;
}

std::shared_ptr<kube::Pod> succeeded(const kube::Pod& pod, Time now) {
  auto next = kube::copyOf(pod);
  next->phase = kube::Phase::kSucceeded;
  for (const char* type : {"ContainersReady", "Ready"}) {
    kube::setCondition(
        next->conditions,
        {.type = type, .status = "False", .reason = "PodCompleted", .lastTransition = now});
  }
  return next;
}

}  // namespace

PodRunner::PodRunner(Clock& clock, Cluster& cluster, PodRunnerOptions options)
    : clock_(&clock),
      cluster_(&cluster),
      options_(options),
      pods_(clock, "update a pod", std::bind_front(&PodRunner::step, this)) {
  watch<kube::Node>(cluster, Kind::kNode, lifetime_, std::bind_front(&PodRunner::onNode, this));
  watch<kube::Pod>(cluster, Kind::kPod, lifetime_, std::bind_front(&PodRunner::onPod, this));
}

void PodRunner::onNode(const kube::NodePtr& before, const kube::NodePtr& after) {
  if (serves(before) == serves(after)) return;
  const auto residents = podsByNode_.find((after ? after : before)->meta.name);
  if (residents == podsByNode_.end()) return;
  std::ranges::sort(residents->second);
  for (const kube::Key& key : residents->second) {
    if (!after) orphans_.insert(key);
    pods_.mark(key);
  }
}

void PodRunner::onPod(const kube::PodPtr& before, const kube::PodPtr& after) {
  const kube::Pod& pod = after ? *after : *before;
  if (!pod.isBound()) return;
  if (after) {
    if (!before || before->nodeName != pod.nodeName) podsByNode_[pod.nodeName].push_back(pod.key());
  } else {
    orphans_.erase(pod.key());
    std::vector<kube::Key>& residents = podsByNode_[pod.nodeName];
    std::erase(residents, pod.key());
    if (residents.empty()) podsByNode_.erase(pod.nodeName);
  }
  const bool isAtRest = pod.isFinished() && (!after || !pod.meta.deleted);
  if (!isAtRest) pods_.mark(pod.key());
}

void PodRunner::step(const kube::Key& key, const Done& done) {
  const Done settled = ignoringNotFound(done);
  const auto pod = kube::as<kube::Pod>(cluster_->cached(Kind::kPod, key));
  const bool isOrphan = orphans_.contains(key);
  if (!pod || (!isOrphan && !serves(*pod))) {
    done({});
    return;
  }
  if (pod->meta.deleted || isOrphan) {
    cluster_->remove(*pod, Cluster::Grace::kNone, settled);
    return;
  }
  const Time now = clock_->now();
  std::shared_ptr<kube::Pod> next;
  if (pod->isFinished()) {
    // It stays until someone deletes it.
  } else if (pod->phase != kube::Phase::kRunning || !pod->isReady() || !pod->started) {
    next = started(*pod, now);
  } else if (const std::optional<Duration> runTime = runTimeOf(*pod)) {
    const Time end = pod->started.value_or(now) + *runTime;
    if (end <= now) {
      next = succeeded(*pod, now);
    } else {
      pods_.markAt(key, end);
    }
  }
  if (next) {
    cluster_->update(pod, next, Cluster::Part::kStatus, statusOnly(settled));
  } else {
    done({});
  }
}

bool PodRunner::serves(const kube::NodePtr& node) const {
  return node && (options_.onAllNodes || hasBuiltinKubelet(*node));
}

bool PodRunner::serves(const kube::Pod& pod) const {
  // Had its node gone since it started, it would be an orphan.
  if (options_.onAllNodes && pod.phase == kube::Phase::kRunning) return true;
  return serves(kube::as<kube::Node>(cluster_->cached(Kind::kNode, {"", pod.nodeName})));
}

std::optional<Duration> PodRunner::runTimeOf(const kube::Pod& pod) const {
  const bool ofJob = std::ranges::count(pod.meta.owners, "Job", &kube::OwnerReference::kind) > 0;
  const char* key =
      pod.meta.annotations.contains(kRunForAnnotation) || !ofJob ? kRunForAnnotation : kKwokRunTime;
  const std::string* text = pod.meta.annotations.find(key);
  if (text == nullptr) return ofJob ? options_.jobRunTime : std::nullopt;
  const std::optional<Duration> runTime = parseDuration(*text);
  if (!runTime && *text != "never") {
    log::warning(fmt::format("pod {}: {}: expected {} or never, got {}; it runs on",
                             pod.key().toString(), key, kDurationForm, quote(*text)));
  }
  return runTime;
}

}  // namespace gpuscale::kwok
