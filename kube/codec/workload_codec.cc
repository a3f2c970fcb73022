#include <tuple>

#include "kube/codec/parts.h"

namespace gpuscale::kube {
namespace {

using Update = Workload::Update;

void decodeDeployment(const Field& spec, Workload& deployment) {
  const Field strategy = spec["strategy"];
  if (strategy["type"].oneOf({"", "RollingUpdate", "Recreate"}) == "Recreate") {
    deployment.update = Update::kRecreate;
  }
  const Field rolling = strategy["rollingUpdate"];
  if (const Field surge = rolling["maxSurge"]) deployment.maxSurge = decodeCountOrPercent(surge);
  if (const Field unavailable = rolling["maxUnavailable"]) {
    deployment.maxUnavailable = decodeCountOrPercent(unavailable);
  }
  if (spec["paused"].booleanOr(false)) warnIfPresent(spec["paused"], "paused");
}

void decodeUpdateStrategy(const Field& strategy, Workload& workload) {
  if (strategy["type"].oneOf({"", "RollingUpdate", "OnDelete"}) == "OnDelete") {
    workload.update = Update::kOnDelete;
  }
  if (const Field partition = strategy["rollingUpdate"]["partition"]; partition.integerOr(0) > 0) {
    warnIfPresent(partition, "a rolling update's partition");
  }
}

void decodeJob(const Field& field, Workload& job) {
  const Field spec = field["spec"];
  job.replicas = spec["parallelism"].integerOr(1, 0, kMaxReplicas);
  if (const Field completions = spec["completions"]) job.completions = completions.integer();
  job.suspended = spec["suspend"].booleanOr(false);
  job.succeeded = field["status"]["succeeded"].integerOr(0);
  const std::vector<Condition> conditions = field["status"]["conditions"].each(decodeCondition);
  job.finished = isTrue(conditions, "Complete") || isTrue(conditions, "Failed");
  warnIfPresent(spec["activeDeadlineSeconds"], "activeDeadlineSeconds");
  if (job.suspended && !job.meta.labels.contains(kKueueQueueLabel)) {
    spec["suspend"].warn("a suspended Job that is in no Kueue queue has no pods");
  }
}

void addVolumeTemplates(const Field& list, PodTemplate& pod) {
  const auto spec = copyOf(*pod.spec);
  for (const Field& entry : list.items()) {
    spec->volumes.push_back(decodeVolumeTemplate(entry, entry["metadata"]["name"].string(),
                                                 PodVolume::Source::kStatefulSet));
    for (const Field& mode : entry["spec"]["accessModes"].items()) {
      if (mode.string().ends_with("Many"))
        mode.warn("a StatefulSet's claim is taken to be zonal, whatever its access mode");
    }
  }
  pod.spec = spec;
}

Value encodeVolumeTemplates(const PodSpec& spec) {
  Value list = Value::list();
  for (const PodVolume& volume : spec.volumes) {
    if (volume.source != PodVolume::Source::kStatefulSet) continue;
    list.push(Value::map({{"metadata", Value::map({{"name", volume.name}})},
                          {"spec", encodeVolumeTemplate(volume)}}));
  }
  return list;
}

}  // namespace

PodTemplate decodePodTemplate(const Field& field) {
  const Field pod = field.required("a pod template");
  return {decodeStringMap(pod["metadata"]["labels"]),
          decodeStringMap(pod["metadata"]["annotations"]), decodePodSpec(pod),
          pod["spec"]["nodeName"].stringOr("")};
}

Value encodePodTemplate(const PodTemplate& pod) {
  const Value metadata = Value::map(
      {{"labels", encodeStringMap(pod.labels)}, {"annotations", encodeStringMap(pod.annotations)}});
  return Value::map({{"metadata", metadata}, {"spec", encodePodSpec(*pod.spec, pod.nodeName)}});
}

void decodeBody(const Field& field, Workload& workload) {
  const Field spec = field["spec"];
  workload.pod = decodePodTemplate(spec["template"]);
  for (const Field& holder : {field, spec["template"]}) {
    std::ignore = holder["metadata"]["annotations"][kMinMemberAnnotation].integerOr(1);
  }
  warnOfSchedulingMetadata(field["metadata"]);
  if (workload.kind == Kind::kJob) {
    spec.warnOfKeysOtherThan({"template", "activeDeadlineSeconds", "backoffLimit",
                              "backoffLimitPerIndex", "completionMode", "completions", "managedBy",
                              "manualSelector", "maxFailedIndexes", "parallelism",
                              "podFailurePolicy", "podReplacementPolicy", "selector",
                              "successPolicy", "suspend", "ttlSecondsAfterFinished"});
    decodeJob(field, workload);
    return;
  }
  spec.warnOfKeysOtherThan(
      {"template", "minReadySeconds", "ordinals", "paused", "persistentVolumeClaimRetentionPolicy",
       "podManagementPolicy", "progressDeadlineSeconds", "replicas", "revisionHistoryLimit",
       "selector", "serviceName", "strategy", "updateStrategy", "volumeClaimTemplates"});
  workload.replicas = spec["replicas"].integerOr(1, 0, kMaxReplicas);
  workload.statesReplicas = static_cast<bool>(spec["replicas"]);
  if (workload.kind == Kind::kDeployment) decodeDeployment(spec, workload);
  decodeUpdateStrategy(spec["updateStrategy"], workload);
  workload.startsInOrder =
      spec["podManagementPolicy"].oneOf({"", "OrderedReady", "Parallel"}) != "Parallel";
  if (spec["minReadySeconds"].integerOr(0) > 0) {
    warnIfPresent(spec["minReadySeconds"], "minReadySeconds");
  }
  if (const Field start = spec["ordinals"]["start"]; start.integerOr(0) > 0)
    warnIfPresent(start, "ordinals.start");
  for (const auto& [when, policy] : spec["persistentVolumeClaimRetentionPolicy"].entries()) {
    if (policy.stringOr("") == "Delete") warnIfPresent(policy, "deleting a StatefulSet's claims");
  }
  if (const Field list = spec["volumeClaimTemplates"]) addVolumeTemplates(list, workload.pod);
}

void encodeBody(const Workload& workload, Value& out) {
  const Value labels = encodeStringMap(workload.pod.labels);
  Value pod = encodePodTemplate(workload.pod);
  Value spec = Value::map();
  if (workload.kind == Kind::kJob) {
    spec = Value::map({{"parallelism", workload.replicas},
                       {"completions", workload.completions},
                       {"suspend", workload.suspended}});
    pod.entry("spec").add("restartPolicy", "Never");
  } else {
    const bool isLegacy = workload.kind == Kind::kReplicationController;
    spec.add("selector", isLegacy ? labels : Value::map({{"matchLabels", labels}}));
    if (workload.kind != Kind::kDaemonSet) spec.add("replicas", workload.replicas);
  }
  if (workload.update == Update::kRecreate) {
    spec.add("strategy", Value::map({{"type", "Recreate"}}));
  } else if (workload.update == Update::kOnDelete) {
    spec.add("updateStrategy", Value::map({{"type", "OnDelete"}}));
  } else if (workload.kind == Kind::kDeployment) {
    const Value rolling =
        Value::map({{"maxSurge", encodeCountOrPercent(workload.maxSurge)},
                    {"maxUnavailable", encodeCountOrPercent(workload.maxUnavailable)}});
    spec.add("strategy", Value::map({{"rollingUpdate", rolling}}));
  }
  if (!workload.startsInOrder) spec.add("podManagementPolicy", "Parallel");
  spec.add("volumeClaimTemplates", encodeVolumeTemplates(*workload.pod.spec));
  spec.add("template", std::move(pod));
  out.add("spec", std::move(spec).withoutEmpty());
}

}  // namespace gpuscale::kube
