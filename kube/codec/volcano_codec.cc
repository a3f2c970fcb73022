#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "kube/codec/parts.h"

namespace gpuscale::kube {
namespace {

void warnOfGroupSpec(const Field& spec) {
  warnOfVolcanoQueue(spec["queue"]);
  for (const char* key : {"networkTopology", "subGroupPolicy"}) warnIfPresent(spec[key], key);
}

/// A policy for a pod's failure never applies, since no pod fails.
void decodePolicies(const Field& list, VolcanoJob::Task& task) {
  for (const Field& policy : list.items()) {
    std::vector<std::string> events = policy["events"].strings();
    if (policy["event"].hasContent()) events.push_back(policy["event"].string());
    const std::string action = policy["action"].stringOr("");
    const bool isAtOnce = !policy["timeout"];
    for (const std::string& event : events) {
      if (isAtOnce && event == "TaskCompleted" && action == "CompleteJob") {
        task.completesJob = true;
      } else if (isAtOnce && event == "PodEvicted" && action == "RestartJob") {
        task.restartsJob = true;
      } else if (event != "PodFailed" && event != "TaskFailed") {
        warnIfPresent(policy, fmt::format("the policy {} on {}{}", quote(action), quote(event),
                                          isAtOnce ? "" : " after a timeout"));
      }
    }
  }
}

Value encodePolicies(const VolcanoJob::Task& task) {
  Value list = Value::list();
  if (task.completesJob)
    list.push(Value::map({{"event", "TaskCompleted"}, {"action", "CompleteJob"}}));
  if (task.restartsJob) list.push(Value::map({{"event", "PodEvicted"}, {"action", "RestartJob"}}));
  return list;
}

VolcanoJob::Task decodeTask(const Field& field, std::size_t index, const VolcanoJob& job,
                            const Field& jobSpec) {
  field.warnOfKeysOtherThan({"name", "replicas", "minAvailable", "template", "policies",
                             "topologyPolicy", "maxRetry", "dependsOn", "partitionPolicy"});
  for (const char* key : {"dependsOn", "partitionPolicy"}) warnIfPresent(field[key], key);
  VolcanoJob::Task task{field["name"].stringOr(fmt::format("default{}", index)),
                        field["replicas"].integerOr(0, 0, kMaxReplicas),
                        decodePodTemplate(field["template"])};
  if (field["topologyPolicy"].stringOr("none") != "none")
    warnIfPresent(field["topologyPolicy"], "a task's NUMA topologyPolicy");
  decodePolicies(jobSpec["policies"], task);
  decodePolicies(field["policies"], task);
  task.pod.labels.set("volcano.sh/job-namespace", job.meta.ns);
  task.pod.labels.set(kTaskAnnotation, task.name);
  task.pod.annotations.set(kTaskAnnotation, task.name);
  const auto spec = copyOf(*task.pod.spec);
  if (!field["template"]["spec"]["schedulerName"].hasContent())
    spec->schedulerName = jobSpec["schedulerName"].stringOr(kVolcanoScheduler);
  if (spec->schedulerName == "default-scheduler") spec->schedulerName.clear();
  if (spec->priorityClassName.empty()) spec->priorityClassName = job.priorityClassName;
  task.pod.spec = spec;
  return task;
}

}  // namespace

void decodeBody(const Field& field, PodGroup& group) {
  const Field spec = field["spec"];
  spec.warnOfKeysOtherThan({"minMember", "minTaskMember", "minResources", "queue",
                            "priorityClassName", "networkTopology", "subGroupPolicy"});
  warnOfGroupSpec(spec);
  group.priorityClassName = spec["priorityClassName"].stringOr("");
  // Volcano's controller lists each resource a second time, under the name of its quota.
  for (const auto& [name, amount] : spec["minResources"].entries()) {
    if (!name.starts_with("requests.") && !name.starts_with("limits.") &&
        !name.starts_with("count/") && name != kPods)
      group.minResources[name] = decodeAmount(amount);
  }
  group.quorum.pods = spec["minMember"].integerOr(1);
  for (const auto& [task, count] : spec["minTaskMember"].entries())
    group.quorum.byTask[task] = count.integer();
  group.phase = field["status"]["phase"].stringOr("");
}

void encodeBody(const PodGroup& group, Value& out) {
  Value byTask = Value::map();
  for (const auto& [task, count] : group.quorum.byTask) byTask.add(task, count);
  out.add("spec", Value::map({{"minMember", group.quorum.pods},
                              {"minTaskMember", byTask},
                              {"minResources", encodeResources(group.minResources)},
                              {"priorityClassName", group.priorityClassName}})
                      .withoutEmpty());
  out.add("status", Value::map({{"phase", group.phase}}).withoutEmpty());
}

void decodeBody(const Field& field, VolcanoJob& job) {
  const Field spec = field["spec"];
  spec.warnOfKeysOtherThan({"tasks", "minAvailable", "schedulerName", "queue", "priorityClassName",
                            "policies", "plugins", "volumes", "maxRetry", "minSuccess",
                            "runningEstimate", "ttlSecondsAfterFinished", "networkTopology"});
  warnOfGroupSpec(spec);
  warnOfSchedulingMetadata(field["metadata"]);
  job.priorityClassName = spec["priorityClassName"].stringOr("");
  if (const Field count = spec["minSuccess"]) job.minSuccess = count.integer(1);
  if (const std::int64_t count = spec["maxRetry"].integerOr(0); count > 0) job.maxRetry = count;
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
                       {"policies", encodePolicies(task)},
                       {"template", encodePodTemplate(task.pod)}})
        .withoutEmpty();
  };
  out.add("spec", Value::map({{"minAvailable", job.quorum.pods},
                              {"minSuccess", job.minSuccess},
                              {"maxRetry", job.maxRetry},
                              {"priorityClassName", job.priorityClassName},
                              {"tasks", Value::listOf(job.tasks, encodeTask)}})
                      .withoutEmpty());
  if (job.finished) out.entry("status").entry("state").add("phase", "Completed");
}

}  // namespace gpuscale::kube
