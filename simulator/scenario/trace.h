#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/document/field.h"
#include "gpu/volcano.h"
#include "kube/pod.h"
#include "provider/groups/node_groups.h"

namespace gpuscale::simulator {

/// On a pod: parts of the names of the card types that it can use, with commas between them.
inline constexpr const char* kGpuTypesAnnotation = "nvidia.com/use-gputype";

struct Task {
  std::string name;
  Duration arrival{};
  Duration runTime{};
  kube::PodSpecPtr spec;  ///< Shared between tasks that ask for the same.
  std::string gpuTypes;   ///< For kGpuTypesAnnotation. Empty if any will do.
};

/// The cluster that a trace's tasks are made into pods for.
struct TraceTarget {
  /// Those of Volcano's vGPU nodes. With none, tasks ask for whole nvidia.com/gpu of any model.
  std::vector<gpu::SharedCard> sharedCards;
  std::string schedulerName;
};

/// Volcano's, if any group has its vGPUs. It warns at `trace` of GPU groups that are then of no
/// use.
TraceTarget traceTargetFor(const provider::NodeGroups& groups, const Field& trace);

/// Reads the pod list of Alibaba's cluster-trace-gpu-v2023 ("openb"), in the order of arrival. A
/// task that asks for GPUs tolerates the nvidia.com/gpu taint, as the ExtendedResourceToleration
/// plugin arranges. Throws InputError.
std::vector<Task> readOpenbTrace(const std::filesystem::path& path, Warnings& warnings,
                                 const TraceTarget& target = {});

}  // namespace gpuscale::simulator
