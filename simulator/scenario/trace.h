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
  std::size_t workload = 0;
};

struct Trace {
  std::vector<Task> tasks;             ///< In the order of arrival.
  std::vector<std::string> workloads;  ///< Their keys in a result, by Task::workload.
  bool evictable = false;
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

/// Reads the pod list of Alibaba's cluster-trace-gpu-v2023 ("openb"). Throws InputError.
Trace readOpenbTrace(const std::filesystem::path& path, Warnings& warnings,
                     const TraceTarget& target = {});

/// Reads any table, by a step's `columns`. Its first task arrives at zero. Throws InputError.
Trace readMappedTrace(const std::filesystem::path& path, const Field& columns, Warnings& warnings,
                      const TraceTarget& target);

}  // namespace gpuscale::simulator
