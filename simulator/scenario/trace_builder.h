#pragma once

#include <compare>
#include <map>

#include "base/document/csv.h"
#include "simulator/scenario/trace.h"

namespace gpuscale::simulator {

inline constexpr std::int64_t kMaxTaskAmount = 1'000'000'000;

/// What a task asks for.
struct TaskSize {
  std::int64_t milliCpu = 0;
  std::int64_t memoryBytes = 0;
  std::int64_t gpus = 0;
  std::int64_t percent = 0;  ///< Of each card, if they are shared.

  std::strong_ordering operator<=>(const TaskSize&) const = default;
};

/// Makes a Trace of a table's rows. A task that asks for GPUs tolerates the nvidia.com/gpu taint,
/// as the ExtendedResourceToleration plugin arranges.
class TraceBuilder {
 public:
  TraceBuilder(std::filesystem::path path, std::string schedulerName)
      : path_(std::move(path)), schedulerName_(std::move(schedulerName)) {}

  /// It gives `task` its spec and its workload. An empty `workload` stands for the file's name.
  void add(Task task, const TaskSize& size, std::string_view workload = {});

  Trace finish(Warnings& warnings) &&;

 private:
  std::filesystem::path path_;
  std::string schedulerName_;
  Trace trace_;
  std::map<TaskSize, kube::PodSpecPtr> specs_;
  std::map<std::string, std::size_t, std::less<>> workloads_;
};

/// The task's name in that column. A spreadsheet's row of sums would pass for one enormous task.
std::string taskNameIn(const CsvReader& row, std::string_view column);

}  // namespace gpuscale::simulator
