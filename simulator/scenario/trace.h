#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "kube/pod.h"

namespace gpuscale::simulator {

struct Task {
  std::string name;
  Duration arrival{};
  Duration runTime{};
  kube::PodSpecPtr spec;  ///< Shared between tasks that ask for the same.
};

/// Reads the pod list of Alibaba's cluster-trace-gpu-v2023 ("openb"), in the order of arrival. A
/// fraction of a GPU takes a whole one. A task that asks for GPUs tolerates the nvidia.com/gpu
/// taint, as the ExtendedResourceToleration plugin arranges. Throws InputError.
std::vector<Task> readOpenbTrace(const std::filesystem::path& path, Warnings& warnings);

}  // namespace gpuscale::simulator
