#pragma once

#include "scheduler/scoring/contest.h"
#include "scheduler/scoring/fragmentation.h"

// FGD and BestFit for pods and nodes. Their GPUs are Volcano's cards, or whole nvidia.com/gpu.
namespace gpuscale::scheduler {

GpuTask gpuTaskOf(const kube::Pod& pod);
GpuMachine gpuMachineOf(const estimator::NodeState& node, estimator::ResourceTable& resources);

Scores fgdScore(const Contest& contest);
Scores bestFitScore(const Contest& contest);

}  // namespace gpuscale::scheduler
