#include "autoscaler/offline/needs.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "base/text.h"

namespace gpuscale::autoscaler {
namespace {

using kube::Kind;

/// A template that names its node skips the scheduler, and so its NoSchedule taints.
/// The kubelet still asks for room and for the labels.
kube::PodSpecPtr pinnedToItsNode(const kube::PodTemplate& pod) {
  if (pod.nodeName.empty()) return pod.spec;
  const auto spec = kube::copyOf(*pod.spec);
  if (spec->requiredAffinity.empty()) spec->requiredAffinity.emplace_back();
  for (kube::NodeSelectorTerm& term : spec->requiredAffinity)
    term.name.push_back({.key = "metadata.name", .values = {pod.nodeName}});
  spec->tolerations.push_back({.anyValue = true, .effect = kube::kNoSchedule});
  return spec;
}

class NeedFinder {
 public:
  NeedFinder(const kube::Manifests& objects, ClusterState& state, Warnings& warnings)
      : state_(&state),
        warnings_(&warnings),
        find_(std::bind_front(&utilization::Guardians::findController, &state.guardians())) {
    for (const auto& object : objects) {
      if (object->kind == Kind::kPersistentVolumeClaim) claims_.insert(object->key());
      if (object->kind == Kind::kPersistentVolume)
        claims_.insert(kube::as<kube::PersistentVolume>(object)->claim);
      if (object->kind != Kind::kPod) continue;
      const kube::PodPtr pod = kube::as<kube::Pod>(object);
      const std::optional<Role> role = roleOf(*pod);
      if (role && pod->phase != kube::Phase::kFailed) ++inRole_[*role];
      if (!pod->isActive() || pod->controller() == nullptr) continue;
      Existing& existing = existing_[kube::topOwnerOf(*pod, find_)];
      existing.names.insert(pod->meta.name);
      if (role) existing.role = role;
    }
  }

  void visit(const kube::ObjectPtr& object) {
    if (object->kind == Kind::kPod) {
      const kube::PodPtr pod = kube::as<kube::Pod>(object);
      if (pod->isBound() || !pod->isActive() || pod->isDaemonSetPod()) return;
      add({.workload = kube::topOwnerOf(*pod, find_), .sample = pod, .role = roleOf(*pod)});
    } else if (object->kind == Kind::kVolcanoJob) {
      addPodsOf(*kube::as<kube::VolcanoJob>(object));
    } else if (kube::isWorkload(object->kind) && object->kind != Kind::kDaemonSet) {
      const std::optional<kube::ObjectId> owner = kube::controllerIdOf(*object);
      // Its Deployment speaks for a ReplicaSet.
      if (!owner || !find_(*owner)) addPodsOf(*kube::as<kube::Workload>(object));
    }
  }

  std::vector<Need> take() && { return std::move(needs_); }

 private:
  struct Existing {
    std::set<std::string> names;
    std::optional<Role> role;
  };

  void addPodsOf(const kube::VolcanoJob& job) {
    if (job.finished) return;
    state_->gangs().expect({job.meta.ns, job.groupName()}, job.quorum);
    for (const kube::VolcanoJob::Task& task : job.tasks) {
      const kube::PodPtr sample = job.makePod(task, 0);
      const std::int64_t has = inRole_[{{job.meta.ns, job.groupName()}, task.name}];
      add({kube::idOf(job), sample, task.replicas - has, has, job.meta.name + '-' + task.name,
           roleOf(*sample)});
    }
  }

  void addPodsOf(const kube::Workload& workload) {
    const Existing& existing = existing_[kube::idOf(workload)];
    const auto has = std::ssize(existing.names);
    const auto sample = workload.makePod("");
    sample->spec = pinnedToItsNode(workload.pod);
    Need need{kube::idOf(workload),        sample,
              workload.wantedPods() - has, has,
              workload.meta.name,          existing.role ? existing.role : roleOf(*sample)};
    if (!need.role && !sample->spec->schedulerName.empty()) {
      // No PodGroup can have this name.
      need.role = Role{{workload.meta.ns, fmt::format("{} ({})", workload.meta.name,
                                                      kube::infoOf(workload.kind).name)}};
    }
    if (need.role && !roleOf(*sample))
      state_->gangs().expect(need.role->group, {kube::minMemberOf(workload)});
    if (workload.kind == Kind::kStatefulSet) addPodsWithClaims(workload, existing, need);
    add(std::move(need));
  }

  /// A StatefulSet's pod finds the claims of its ordinal again, and is held to their volumes. Such
  /// pods, and those before them, are taken out of `rest`.
  void addPodsWithClaims(const kube::Workload& set, const Existing& existing, Need& rest) {
    std::int64_t end = 0;
    for (const kube::PodVolume& volume : set.pod.spec->volumes) {
      if (volume.source != kube::PodVolume::Source::kStatefulSet) continue;
      const std::string stem = volume.claimOf(set.meta.name) + '-';
      for (auto claim = claims_.lower_bound({set.meta.ns, stem});
           claim != claims_.end() && claim->ns == set.meta.ns && claim->name.starts_with(stem);
           ++claim) {
        const std::int64_t ordinal = parseInteger(claim->name.substr(stem.size())).value_or(-1);
        if (ordinal < set.replicas) end = std::max(end, ordinal + 1);
      }
    }
    for (std::int64_t ordinal = 0; ordinal < end && rest.count > 0; ++ordinal) {
      const auto pod = set.makePod(fmt::format("{}-{}", set.meta.name, ordinal));
      if (existing.names.contains(pod->meta.name)) continue;
      pod->spec = rest.sample->spec;
      add({.workload = rest.workload, .sample = pod, .role = rest.role});
      rest.firstOrdinal = set.replicas - --rest.count;
    }
  }

  void add(Need need) {
    const kube::PodSpec& spec = *need.sample->spec;
    if (need.count <= 0 || spec.gated) return;
    const std::string name = need.workload.key.toString();
    if (state_->isExpendable(spec)) {
      return warnings_->add(name +
                            ": its priority is below --expendable-pods-priority-cutoff, so "
                            "no node is bought for it");
    }
    for (const std::string& object : state_->snapshot().volumes().needsOf(*need.sample).unknown) {
      warnings_->add(object, fmt::format("{}: {} is not in the files, so the volume is taken to be "
                                         "at hand in every zone",
                                         name, object));
    }
    state_->snapshot().shapeOf(*need.sample);
    needs_.push_back(std::move(need));
  }

  ClusterState* state_;
  Warnings* warnings_;
  kube::FindWorkload find_;
  std::map<kube::ObjectId, Existing> existing_;
  std::map<Role, std::int64_t> inRole_;
  std::set<kube::Key> claims_;
  std::vector<Need> needs_;
};

}  // namespace

std::string Need::nameOf(std::int64_t index) const {
  if (!firstOrdinal) return sample->key().toString();
  return fmt::format("{}-{}", kube::Key{workload.key.ns, stem}.toString(), *firstOrdinal + index);
}

std::vector<Need> findNeeds(const kube::Manifests& objects, ClusterState& state,
                            Warnings& warnings) {
  NeedFinder finder(objects, state, warnings);
  for (const auto& object : objects) finder.visit(object);
  return std::move(finder).take();
}

}  // namespace gpuscale::autoscaler
