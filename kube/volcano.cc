#include "kube/volcano.h"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "base/text.h"

namespace gpuscale::kube {
namespace {

void addRequests(ResourceList& total, const PodSpec& spec, std::int64_t pods) {
  if (pods <= 0) return;
  for (const auto& [name, request] : spec.totalRequests()) {
    const auto amount = static_cast<std::int64_t>(std::min<Int128>(
        Int128{toAmount(name, request)} * pods, std::numeric_limits<std::int64_t>::max()));
    total[name] += name == kCpu ? Quantity::fromMilli(amount) : Quantity(amount);
  }
}

/// The requests of a Job's quorum: each task's own minimum, and then further pods by priority.
ResourceList minResourcesOf(const VolcanoJob& job) {
  std::vector<VolcanoJob::Task> tasks = job.tasks;
  std::ranges::stable_sort(tasks, std::greater(), [](const VolcanoJob::Task& task) {
    return task.pod.spec->priority.value_or(0);
  });
  std::int64_t spare = job.quorum.pods;
  for (const VolcanoJob::Task& task : tasks) spare -= job.quorum.ofTask(task.name);
  ResourceList total;
  for (const VolcanoJob::Task& task : tasks) {
    const std::int64_t own = job.quorum.ofTask(task.name);
    const std::int64_t more = std::min(spare, task.replicas - own);
    addRequests(total, *task.pod.spec, own + more);
    spare -= more;
  }
  return total;
}

}  // namespace

std::int64_t Quorum::ofTask(std::string_view task) const {
  std::int64_t sum = 0;
  for (const auto& [name, count] : byTask) sum += count;
  const auto found = byTask.find(task);
  return found == byTask.end() || sum > pods ? 0 : found->second;
}

std::shared_ptr<Pod> VolcanoJob::makePod(const Task& task, std::int64_t index) const {
  auto made = std::make_shared<Pod>();
  made->meta = {.name = fmt::format("{}-{}-{}", meta.name, task.name, index),
                .ns = meta.ns,
                .labels = task.pod.labels,
                .annotations = task.pod.annotations,
                .owners = {asOwner(true)}};
  made->meta.labels.set("volcano.sh/job-name", meta.name);
  made->meta.annotations.set(kGroupNameAnnotation, groupName());
  made->spec = task.pod.spec;
  return made;
}

std::shared_ptr<PodGroup> VolcanoJob::makeGroup() const {
  auto group = std::make_shared<PodGroup>();
  group->meta = {.name = groupName(), .ns = meta.ns, .owners = {asOwner(true)}};
  group->quorum = quorum;
  group->minResources = minResourcesOf(*this);
  group->priorityClassName = priorityClassName;
  return group;
}

std::optional<Key> volcanoJobOf(const Object& object) {
  const OwnerReference* owner = object.controller();
  if (owner == nullptr || findKind(owner->apiVersion, owner->kind) != Kind::kVolcanoJob)
    return std::nullopt;
  return Key{object.meta.ns, owner->name};
}

std::int64_t minMemberOf(const Workload& workload) {
  const std::string* text = workload.meta.annotations.find(kMinMemberAnnotation);
  return parseInteger(text != nullptr ? *text : workload.pod.annotations.get(kMinMemberAnnotation))
      .value_or(1);
}

bool getsPodGroup(const Workload& workload) {
  return workload.pod.spec->schedulerName == kVolcanoScheduler &&
         !workload.pod.annotations.contains(kGroupNameAnnotation);
}

std::string groupNameOf(const Workload& workload) {
  return "podgroup-" + workload.meta.uid;
}

std::shared_ptr<PodGroup> makeGroupFor(const Workload& workload) {
  const PodTemplate& pod = workload.pod;
  auto group = std::make_shared<PodGroup>();
  group->meta = {
      .name = groupNameOf(workload), .ns = workload.meta.ns, .owners = {workload.asOwner(true)}};
  group->quorum.pods = minMemberOf(workload);
  addRequests(group->minResources, *pod.spec, group->quorum.pods);
  group->priorityClassName = pod.spec->priorityClassName;
  return group;
}

}  // namespace gpuscale::kube
