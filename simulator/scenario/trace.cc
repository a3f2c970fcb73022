#include "simulator/scenario/trace.h"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include "base/document/csv.h"
#include "base/document/text_file.h"
#include "base/integers.h"
#include "base/text.h"
#include "kube/volcano.h"
#include "scheduler/profile.h"

namespace gpuscale::simulator {
namespace {

using kube::Quantity;

constexpr std::int64_t kMaxTaskAmount = 1'000'000'000;

/// What a task asks for.
struct TaskSize {
  std::int64_t milliCpu = 0;
  std::int64_t memoryMib = 0;
  std::int64_t gpus = 0;
  std::int64_t percent = 0;  // Of each card, if they are shared.
  std::string gpuTypes;

  auto operator<=>(const TaskSize&) const = default;
};

kube::PodSpecPtr makeSpec(const TaskSize& size, const std::string& schedulerName) {
  const auto spec = std::make_shared<kube::PodSpec>();
  if (schedulerName != scheduler::kDefaultSchedulerName) spec->schedulerName = schedulerName;
  kube::Container& container = spec->containers.emplace_back(kube::Container{"task", "task"});
  container.resources.requests = {
      {kube::kCpu, Quantity::fromMilli(size.milliCpu)},
      {kube::kMemory, Quantity(size.memoryMib * 1024 * 1024, Quantity::Notation::kBinary)}};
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

/// Volcano counts in hundredths of a card.
std::int64_t percentIn(const CsvReader& row, Warnings& warnings) {
  const std::int64_t milli = row.cell("gpu_milli").empty() ? 1000 : row.integer("gpu_milli", 1000);
  if (milli == 0) row.failExpecting("gpu_milli", "1 to 1000 for a task that has a num_gpu");
  if (milli % 10 != 0) {
    warnings.add("gpu_milli",
                 row.location("gpu_milli") + ": it is rounded up to a hundredth of a card");
  }
  return divideUp<std::int64_t>(milli, 10);
}

std::string gpuTypesIn(const CsvReader& row, const TraceTarget& target, Warnings& warnings) {
  const std::vector<std::string> models = split(row.cell("gpu_spec"), '|');
  if (models.empty()) return "";
  if (target.sharedCards.empty()) {
    warnings.add("gpu_spec", row.location("gpu_spec") +
                                 ": it is not modelled unless a group has `expose: volcano-vgpu`; "
                                 "tasks run on any GPU");
    return "";
  }
  std::string types = fmt::format("{}", fmt::join(models, ","));
  const gpu::CardAsk ask{.types = split(toLower(types), ',')};
  if (std::ranges::none_of(target.sharedCards, std::bind_front(&gpu::CardAsk::allows, &ask))) {
    warnings.add(
        "gpu_spec " + types,
        fmt::format("{}: no group has a card with {} in its product name", row.location("gpu_spec"),
                    printable(fmt::format("{}", fmt::join(models, " or ")))));
  }
  return types;
}

TaskSize sizeIn(const CsvReader& row, const TraceTarget& target, Warnings& warnings) {
  TaskSize size{row.integer("cpu_milli", kMaxTaskAmount), row.integer("memory_mib", kMaxTaskAmount),
                row.integer("num_gpu", kMaxTaskAmount)};
  if (size.gpus == 0) return size;
  if (!target.sharedCards.empty()) size.percent = percentIn(row, warnings);
  size.gpuTypes = gpuTypesIn(row, target, warnings);
  return size;
}

/// A spreadsheet's row of sums would pass for one enormous task.
void checkName(const CsvReader& row) {
  const std::string name = toLower(row.cell("name"));
  if (name.empty()) row.failExpecting("name", "the task's name");
  if (name == "total" || name == "totals" || name == "grand total" || name == "sum") {
    row.failExpecting("name", "a task, not a row of sums");
  }
}

Duration timeIn(const CsvReader& row, std::string_view column) {
  return std::chrono::seconds(row.integer(column, kLongestDuration / std::chrono::seconds(1)));
}

Duration runTimeIn(const CsvReader& row) {
  const char* start = row.cell("scheduled_time").empty() ? "creation_time" : "scheduled_time";
  const Duration runTime = timeIn(row, "deletion_time") - timeIn(row, start);
  if (runTime < Duration::zero()) {
    row.failExpecting("deletion_time", std::string("a time that is not before ") + start);
  }
  return runTime;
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

std::vector<Task> readOpenbTrace(const std::filesystem::path& path, Warnings& warnings,
                                 const TraceTarget& target) {
  constexpr auto kColumns =
      std::to_array<std::string_view>({"name", "cpu_milli", "memory_mib", "num_gpu",
                                       "creation_time", "deletion_time", "scheduled_time"});
  const std::string text = readTextFile(path);
  CsvReader row(text, sourceName(path), kColumns);
  std::map<TaskSize, kube::PodSpecPtr> specs;
  std::vector<Task> tasks;
  while (row.next()) {
    checkName(row);
    const TaskSize size = sizeIn(row, target, warnings);
    kube::PodSpecPtr& spec = specs[size];
    if (!spec) spec = makeSpec(size, target.schedulerName);
    tasks.push_back({std::string(row.cell("name")), timeIn(row, "creation_time"), runTimeIn(row),
                     spec, size.gpuTypes});
  }
  if (tasks.empty()) warnings.add(sourceName(path) + ": holds no tasks");
  std::ranges::stable_sort(tasks, {}, &Task::arrival);
  return tasks;
}

}  // namespace gpuscale::simulator
