#include "scheduler/gangs.h"

namespace gpuscale::scheduler {
namespace {

void countMember(Gang& gang, const kube::PodPtr& pod, std::int64_t sign) {
  if (isWaiting(*pod)) {
    gang.waiting.add(*pod, sign);
    gang.pending.update(sign < 0 ? pod : nullptr, sign > 0 ? pod : nullptr);
  } else if (pod->isBound() && pod->isActive()) {
    gang.running.add(*pod, sign);
  }
}

bool hasLivePods(const Gang& gang) {
  return gang.waiting.total() + gang.running.total() > 0;
}

}  // namespace

void Headcount::add(const kube::Pod& pod, std::int64_t count) {
  total_ += count;
  if (const std::string* task = pod.meta.annotations.find(kube::kTaskAnnotation))
    byTask_[*task] += count;
}

void Headcount::add(const Headcount& other) {
  total_ += other.total_;
  for (const auto& [task, count] : other.byTask_) byTask_[task] += count;
}

std::int64_t Headcount::ofTask(std::string_view task) const {
  const auto found = byTask_.find(task);
  return found == byTask_.end() ? 0 : found->second;
}

const std::string* Headcount::shortTask(const kube::Quorum& quorum) const {
  for (const auto& [task, count] : quorum.byTask) {
    if (ofTask(task) < quorum.ofTask(task)) return &task;
  }
  return nullptr;
}

Headcount Gang::started() const {
  Headcount count = running;
  count.add(succeeded);
  return count;
}

Headcount Gang::members() const {
  Headcount count = started();
  count.add(waiting);
  return count;
}

void Gangs::updateGroup(const kube::PodGroupPtr& before, const kube::PodGroupPtr& after) {
  const kube::Key key = (after ? after : before)->key();
  edit(key).group = after;
  tidy(key);
}

void Gangs::updatePod(const kube::PodPtr& before, const kube::PodPtr& after) {
  const std::optional<kube::Key> left = before ? keyOf(*before) : std::nullopt;
  if (left) countMember(edit(*left), before, -1);
  if (const std::optional<kube::Key> joined = after ? keyOf(*after) : std::nullopt) {
    Gang& gang = edit(*joined);
    gang.needsGroup = context_->profiles.of(*after->spec).isVolcano;
    countMember(gang, after, 1);
    if (after->phase == kube::Phase::kSucceeded && !(before && before->isFinished())) {
      gang.succeeded.add(*after, 1);
      if (!hasLivePods(gang)) gang.succeeded = {};  // Later pods are a new run.
    }
    tidy(*joined);
  }
  if (left) tidy(*left);
}

std::optional<kube::Key> Gangs::keyOf(const kube::Pod& pod) const {
  const std::string_view name = pod.meta.annotations.get(kube::kGroupNameAnnotation);
  if (name.empty() || !context_->profiles.of(*pod.spec).startsGangsWhole) return std::nullopt;
  return kube::Key{pod.meta.ns, std::string(name)};
}

Gang* Gangs::of(const kube::Pod& pod) {
  const std::optional<kube::Key> key = keyOf(pod);
  const auto found = key ? gangs_.find(*key) : gangs_.end();
  return found == gangs_.end() ? nullptr : &found->second;
}

Gang& Gangs::edit(const kube::Key& key) {
  Gang& gang = gangs_.try_emplace(key, context_->snapshot).first->second;
  gang.stuckShapes.clear();
  return gang;
}

void Gangs::tidy(const kube::Key& key) {
  Gang& gang = edit(key);
  if (gang.waiting.total() > 0) {
    waiting_[key] = &gang;
  } else {
    waiting_.erase(key);
  }
  if (!gang.group && !hasLivePods(gang)) gangs_.erase(key);
}

}  // namespace gpuscale::scheduler
