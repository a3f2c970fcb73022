#include <array>

#include <fmt/format.h>

#include "base/text.h"
#include "kube/codec/parts.h"

namespace gpuscale::kube {

void warnOfVolcanoQueue(const Field& name) {
  if (!name.hasContent() || name.string() == "default") return;
  name.warn(fmt::format("Volcano's queue quotas are not modelled; the queue {} has no limit",
                        quote(name.string())));
}

void warnOfSchedulingMetadata(const Field& metadata) {
  if (const Field labels = metadata["labels"]) {
    if (const Field queue = labels[kKueueQueueLabel]) {
      queue.warn(
          fmt::format("Kueue's quotas are not modelled; what is in the queue {} counts as admitted",
                      quote(queue.string())));
    }
    for (const char* key : {"kueue.x-k8s.io/priority-class", "scheduling.x-k8s.io/pod-group"})
      warnIfPresent(labels[key], key);
  }
  const Field annotations = metadata["annotations"];
  if (!annotations) return;
  warnOfVolcanoQueue(annotations[kQueueAnnotation]);
  constexpr auto kUnmodelled = std::to_array<const char*>(
      {"kueue.x-k8s.io/job-min-parallelism", "kueue.x-k8s.io/podset-preferred-topology",
       "kueue.x-k8s.io/podset-required-topology", "volcano.sh/network-topology-mode",
       "volcano.sh/numa-topology-policy", "volcano.sh/task-topology-affinity",
       "volcano.sh/task-topology-anti-affinity", "volcano.sh/vgpu-podgroup-policy"});
  for (const char* key : kUnmodelled) warnIfPresent(annotations[key], key);
  if (const Field mode = annotations["volcano.sh/vgpu-mode"]; mode.stringOr("") == "mig")
    warnIfPresent(mode, "the vgpu-mode mig");
}

}  // namespace gpuscale::kube
