#include "simulator/scenario/trace_builder.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/document/text_file.h"
#include "base/text.h"
#include "kube/volcano.h"
#include "scheduler/profile.h"

namespace gpuscale::simulator {
namespace {

using kube::Quantity;

kube::PodSpecPtr makeSpec(const TaskSize& size, const std::string& schedulerName) {
  const auto spec = std::make_shared<kube::PodSpec>();
  if (schedulerName != scheduler::kDefaultSchedulerName) spec->schedulerName = schedulerName;
  kube::Container& container = spec->containers.emplace_back(kube::Container{"task", "task"});
  container.resources.requests = {
      {kube::kCpu, Quantity::fromMilli(size.milliCpu)},
      {kube::kMemory, Quantity(size.memoryBytes, Quantity::Notation::kBinary)}};
  if (size.gpus == 0) return spec;
  spec->tolerations.push_back(
      {.key = kube::kNvidiaGpu, .anyValue = true, .effect = kube::kNoSchedule});
  if (size.percent == 0) {
    container.resources.limits[kube::kNvidiaGpu] = Quantity(size.gpus);
  } else {
    container.resources.limits = {{gpu::kVgpuNumber, Quantity(size.gpus)},
                                  {gpu::kVgpuMemoryPercentage, Quantity(size.percent)},
                                  {gpu::kVgpuCores, Quantity(size.percent)}};
  }
  return spec;
}

}  // namespace

TraceTarget traceTargetFor(const provider::NodeGroups& groups, const Field& trace) {
  TraceTarget target;
  std::vector<std::string> others;
  for (const provider::NodeGroup& group : groups.groups) {
    const std::optional<gpu::SharedCards> shared = gpu::sharedCardsOf(*group.makeTemplate({}));
    if (shared && shared->isVgpu) {
      target.sharedCards.push_back(shared->cards.front());
      target.schedulerName = kube::kVolcanoScheduler;
    } else if (groups.cardsOf(group) > 0) {
      others.push_back(group.name);
    }
  }
  if (!target.sharedCards.empty() && !others.empty()) {
    trace.warn(fmt::format("its tasks ask for Volcano's vGPUs, so they don't use the GPUs of {}",
                           fmt::join(others, ", ")));
  }
  return target;
}

void TraceBuilder::add(Task task, const TaskSize& size, std::string_view workload) {
  kube::PodSpecPtr& spec = specs_[size];
  if (!spec) spec = makeSpec(size, schedulerName_);
  task.spec = spec;
  auto known = workloads_.find(workload);
  if (known == workloads_.end()) {
    known = workloads_.emplace(workload, trace_.workloads.size()).first;
    trace_.workloads.push_back("default/trace/" +
                               (workload.empty() ? path_.stem().string() : known->first));
  }
  task.workload = known->second;
  trace_.tasks.push_back(std::move(task));
}

Trace TraceBuilder::finish(Warnings& warnings) && {
  if (trace_.tasks.empty()) warnings.add(sourceName(path_) + ": holds no tasks");
  if (!std::ranges::is_sorted(trace_.tasks, {}, &Task::arrival))
    std::ranges::stable_sort(trace_.tasks, {}, &Task::arrival);
  return std::move(trace_);
}

std::string taskNameIn(const CsvReader& row, std::string_view column) {
  const std::string_view name = row.rowName(column);
  if (name.empty()) row.failExpecting(column, "the task's name");
  return std::string(name);
}

}  // namespace gpuscale::simulator
