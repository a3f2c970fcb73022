#include "kube/volcano.h"

#include <fmt/format.h>

#include "base/text.h"

namespace gpuscale::kube {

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

std::int64_t minMemberOf(const Workload& workload) {
  const std::string* text = workload.meta.annotations.find(kMinMemberAnnotation);
  return parseInteger(text != nullptr ? *text : workload.pod.annotations.get(kMinMemberAnnotation))
      .value_or(1);
}

}  // namespace gpuscale::kube
