#include "kube/workload.h"

#include <algorithm>

#include "kube/volcano.h"

namespace gpuscale::kube {
namespace {

/// The API server adds these to a Job's template, under their old names and their new ones.
StringMap withJobLabels(const Workload& job) {
  const std::string& uid = job.meta.uid.empty() ? job.meta.name : job.meta.uid;
  StringMap::Entries labels = job.pod.labels.entries();
  labels["job-name"] = labels["batch.kubernetes.io/job-name"] = job.meta.name;
  labels["controller-uid"] = labels["batch.kubernetes.io/controller-uid"] = uid;
  return StringMap(std::move(labels));
}

}  // namespace

bool isWorkload(Kind kind) {
  return std::ranges::find(kWorkloadKinds, kind) != kWorkloadKinds.end();
}

bool PodTemplate::sameAs(const PodTemplate& other) const {
  const auto withoutHash = [](StringMap map) {
    map.erase(kTemplateHashLabel);
    return map;
  };
  return (spec == other.spec || *spec == *other.spec) && nodeName == other.nodeName &&
         withoutHash(labels) == withoutHash(other.labels) && annotations == other.annotations;
}

std::int64_t Workload::wantedPods() const {
  if (kind != Kind::kJob) return replicas;
  if (finished || (suspended && !meta.labels.contains(kKueueQueueLabel))) return 0;
  // With no count of completions, the first success tells that the work has run out.
  if (!completions) return succeeded > 0 ? 0 : replicas;
  return std::clamp<std::int64_t>(*completions - succeeded, 0, replicas);
}

std::shared_ptr<Pod> Workload::makePod(std::string name) const {
  auto made = std::make_shared<Pod>();
  made->meta = {.name = std::move(name),
                .ns = meta.ns,
                .labels = kind == Kind::kJob ? withJobLabels(*this) : pod.labels,
                .annotations = pod.annotations,
                .owners = {asOwner(true)}};
  made->spec = pod.spec;
  made->nodeName = pod.nodeName;
  return made;
}

std::shared_ptr<Pod> Workload::makePodOn(const std::string& nodeName) const {
  std::shared_ptr<Pod> made = makePod(meta.name + '-' + nodeName);
  made->nodeName = nodeName;
  return made;
}

std::optional<ObjectId> controllerIdOf(const Object& object) {
  const OwnerReference* owner = object.controller();
  const auto kind = owner != nullptr ? findKind(owner->apiVersion, owner->kind) : std::nullopt;
  if (!kind || !isWorkload(*kind)) return std::nullopt;
  return ObjectId{*kind, {object.meta.ns, owner->name}};
}

ObjectId topOwnerOf(const Pod& pod, const FindWorkload& find) {
  const std::optional<ObjectId> id = controllerIdOf(pod);
  if (!id) {
    const std::optional<Key> job = volcanoJobOf(pod);
    return job ? ObjectId{Kind::kVolcanoJob, *job} : idOf(pod);
  }
  const WorkloadPtr controller = find(*id);
  return controller ? controllerIdOf(*controller).value_or(*id) : *id;
}

}  // namespace gpuscale::kube
