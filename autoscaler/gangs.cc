#include "autoscaler/gangs.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"

namespace gpuscale::autoscaler {

std::optional<Role> roleOf(const kube::Pod& pod) {
  if (pod.spec->schedulerName.empty()) return std::nullopt;
  const std::string* group = pod.meta.annotations.find(kube::kGroupNameAnnotation);
  if (group == nullptr) return std::nullopt;
  return Role{{pod.meta.ns, *group}, std::string(pod.meta.annotations.get(kube::kTaskAnnotation))};
}

void GangBook::apply(const kube::ObjectPtr& before, const kube::ObjectPtr& after) {
  const kube::Object& object = after ? *after : *before;
  if (object.kind == kube::Kind::kPod) {
    count(before, -1);
    count(after, 1);
  } else if (object.kind == kube::Kind::kVolcanoJob) {
    jobs_.erase(object.key());
    if (after) jobs_[object.key()] = kube::as<kube::VolcanoJob>(after);
  } else if (object.kind == kube::Kind::kPodGroup) {
    groups_.erase(object.key());
    quorums_.erase(object.key());
    if (after)
      quorums_[object.key()] = (groups_[object.key()] = kube::as<kube::PodGroup>(after))->quorum;
  }
}

std::vector<kube::VolcanoJobPtr> GangBook::heldJobs() const {
  std::vector<kube::VolcanoJobPtr> held;
  for (const auto& [key, job] : jobs_) {
    const auto group = groups_.find({key.ns, job->groupName()});
    if (!job->finished && group != groups_.end() && group->second->isHeld()) held.push_back(job);
  }
  return held;
}

GangBook::Muster GangBook::muster(const std::vector<Members>& waiting) const {
  std::map<kube::Key, std::vector<Members>> byGroup;
  for (const Members& members : waiting) byGroup[members.role.group].push_back(members);
  Muster muster;
  for (const auto& [group, members] : byGroup) {
    const auto quorum = quorums_.find(group);
    if (quorum == quorums_.end()) continue;
    estimator::Gang gang;
    if (std::string lack = enlist(quorum->second, members, gang); !lack.empty()) {
      muster.shortHanded[group] = std::move(lack);
    } else if (gang.needed() > (gang.parts.size() == 1 ? 1 : 0)) {
      muster.places[group] = muster.gangs.size();
      muster.gangs.push_back(std::move(gang));
    }
  }
  return muster;
}

void GangBook::count(const kube::ObjectPtr& pod, std::int64_t sign) {
  const kube::PodPtr member = kube::as<kube::Pod>(pod);
  if (!member || !member->isBound()) return;
  if (!member->isActive() && member->phase != kube::Phase::kSucceeded) return;
  const std::optional<Role> role = roleOf(*member);
  if (!role) return;
  placed_[*role] += sign;
  if (placed_[*role] == 0) placed_.erase(*role);
}

std::int64_t GangBook::placedOf(const kube::Key& group) const {
  std::int64_t pods = 0;
  for (auto at = placed_.lower_bound({group, ""}); at != placed_.end() && at->first.group == group;
       ++at)
    pods += at->second;
  return pods;
}

/// Each task's own minimum comes first, and then the members in their order. Returns what is
/// lacking, if anything is.
std::string GangBook::enlist(const kube::Quorum& quorum, const std::vector<Members>& members,
                             estimator::Gang& gang) const {
  const kube::Key& group = members.front().role.group;
  std::vector<std::int64_t> needed(members.size());
  std::int64_t missing = quorum.pods - placedOf(group);
  for (const auto& [task, ignored] : quorum.byTask) {
    const auto placed = placed_.find({group, task});
    std::int64_t lacking = quorum.ofTask(task) - (placed == placed_.end() ? 0 : placed->second);
    for (std::size_t i = 0; i < members.size() && lacking > 0; ++i) {
      if (members[i].role.task != task) continue;
      needed[i] = std::min(lacking, members[i].count);
      lacking -= needed[i];
      missing -= needed[i];
    }
    if (lacking > 0) {
      return fmt::format("its gang {} needs {} of task {}, and has only {}", group.toString(),
                         counted(quorum.ofTask(task), "pod"), task, quorum.ofTask(task) - lacking);
    }
  }
  std::map<std::size_t, estimator::Gang::Part> parts;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const std::int64_t more = std::clamp<std::int64_t>(missing, 0, members[i].count - needed[i]);
    missing -= more;
    estimator::Gang::Part& part = parts[members[i].demand];
    part.demand = members[i].demand;
    part.needed += needed[i] + more;
    part.optional += members[i].count - needed[i] - more;
  }
  for (const auto& [demand, part] : parts) gang.parts.push_back(part);
  return missing <= 0 ? ""
                      : fmt::format("its gang {} needs {}, and has only {}", group.toString(),
                                    counted(quorum.pods, "pod"), quorum.pods - missing);
}

}  // namespace gpuscale::autoscaler
