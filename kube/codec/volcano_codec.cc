#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "kube/codec/parts.h"

namespace gpuscale::kube {
namespace {

void warnOfQueue(const Field& spec) {
  if (const Field queue = spec["queue"]; queue.hasContent() && queue.string() != "default") {
    queue.warn(fmt::format("Volcano's queue quotas are not modelled; the queue {} has no limit",
                           quote(queue.string())));
  }
  for (const char* key : {"networkTopology", "subGroupPolicy"}) warnIfPresent(spec[key], key);
}

VolcanoJob::Task decodeTask(const Field& field, std::size_t index, const VolcanoJob& job,
                            const Field& jobSpec) {
  field.warnOfKeysOtherThan({"name", "replicas", "minAvailable", "template", "policies",
                             "topologyPolicy", "maxRetry", "dependsOn", "partitionPolicy"});
  for (const char* key : {"dependsOn", "partitionPolicy"}) warnIfPresent(field[key], key);
  VolcanoJob::Task task{field["name"].stringOr(fmt::format("default{}", index)),
                        field["replicas"].integerOr(0, 0, kMaxReplicas),
                        decodePodTemplate(field["template"])};
  task.pod.labels.set("volcano.sh/job-namespace", job.meta.ns);
  task.pod.labels.set(kTaskAnnotation, task.name);
  task.pod.annotations.set(kTaskAnnotation, task.name);
  const auto spec = copyOf(*task.pod.spec);
  if (!field["template"]["spec"]["schedulerName"].hasContent())
    spec->schedulerName = jobSpec["schedulerName"].stringOr("volcano");
  if (spec->priorityClassName.empty())
    spec->priorityClassName = jobSpec["priorityClassName"].stringOr("");
  task.pod.spec = spec;
  return task;
}

}  // namespace

void decodeBody(const Field& field, PodGroup& group) {
  const Field spec = field["spec"];
  spec.warnOfKeysOtherThan({"minMember", "minTaskMember", "minResources", "queue",
                            "priorityClassName", "networkTopology", "subGroupPolicy"});
  warnOfQueue(spec);
  group.quorum.pods = spec["minMember"].integerOr(1);
  for (const auto& [task, count] : spec["minTaskMember"].entries())
    group.quorum.byTask[task] = count.integer();
  group.phase = field["status"]["phase"].stringOr("");
}

void encodeBody(const PodGroup& group, Value& out) {
  Value byTask = Value::map();
  for (const auto& [task, count] : group.quorum.byTask) byTask.add(task, count);
  out.add("spec",
          Value::map({{"minMember", group.quorum.pods}, {"minTaskMember", byTask}}).withoutEmpty());
  out.add("status", Value::map({{"phase", group.phase}}).withoutEmpty());
}

void decodeBody(const Field& field, VolcanoJob& job) {
  const Field spec = field["spec"];
  spec.warnOfKeysOtherThan({"tasks", "minAvailable", "schedulerName", "queue", "priorityClassName",
                            "policies", "plugins", "volumes", "maxRetry", "minSuccess",
                            "runningEstimate", "ttlSecondsAfterFinished", "networkTopology"});
  warnOfQueue(spec);
  warnIfPresent(spec["volumes"], "the zone of a Volcano Job's own volumes");
  std::int64_t replicas = 0;
  std::int64_t minimums = 0;
  for (const Field& entry : spec["tasks"].required("a list of tasks").items()) {
    const VolcanoJob::Task& task =
        job.tasks.emplace_back(decodeTask(entry, job.tasks.size(), job, spec));
    const std::int64_t minimum = entry["minAvailable"].integerOr(task.replicas, 0, task.replicas);
    if (!job.quorum.byTask.emplace(task.name, minimum).second)
      entry["name"].fail("this name is there twice");
    replicas += task.replicas;
    minimums += minimum;
  }
  job.quorum.pods = spec["minAvailable"].integerOr(0, 0, replicas);
  if (job.quorum.pods == 0) job.quorum.pods = minimums;
  constexpr auto kEnded =
      std::to_array<std::string_view>({"Aborted", "Completed", "Failed", "Terminated"});
  job.finished = std::ranges::count(kEnded, field["status"]["state"]["phase"].stringOr("")) > 0;
}

void encodeBody(const VolcanoJob& job, Value& out) {
  const auto encodeTask = [&](const VolcanoJob::Task& task) {
    return Value::map({{"name", task.name},
                       {"replicas", task.replicas},
                       {"minAvailable", job.quorum.byTask.at(task.name)},
                       {"template", encodePodTemplate(task.pod)}});
  };
  out.add("spec", Value::map({{"minAvailable", job.quorum.pods},
                              {"tasks", Value::listOf(job.tasks, encodeTask)}}));
}

}  // namespace gpuscale::kube
