#include "simulator/scenario/trace.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/document/csv.h"
#include "base/document/text_file.h"
#include "base/text.h"

namespace gpuscale::simulator {
namespace {

using kube::Quantity;

/// Millicores, MiB and cards.
using Size = std::array<std::int64_t, 3>;

kube::PodSpecPtr makeSpec(const Size& size) {
  const auto [milliCpu, memoryMib, gpus] = size;
  const auto spec = std::make_shared<kube::PodSpec>();
  kube::Container& container = spec->containers.emplace_back(kube::Container{"task", "task"});
  container.resources.requests = {
      {kube::kCpu, Quantity::fromMilli(milliCpu)},
      {kube::kMemory, Quantity(memoryMib * 1024 * 1024, Quantity::Notation::kBinary)}};
  if (gpus > 0) {
    container.resources.limits[kube::kNvidiaGpu] = Quantity(gpus);
    spec->tolerations.push_back(
        {.key = kube::kNvidiaGpu, .anyValue = true, .effect = kube::kNoSchedule});
  }
  return spec;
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

std::vector<Task> readOpenbTrace(const std::filesystem::path& path, Warnings& warnings) {
  constexpr auto kColumns =
      std::to_array<std::string_view>({"name", "cpu_milli", "memory_mib", "num_gpu",
                                       "creation_time", "deletion_time", "scheduled_time"});
  constexpr std::int64_t kMaxAmount = 1'000'000'000;
  const std::string text = readTextFile(path);
  CsvReader row(text, sourceName(path), kColumns);
  std::map<Size, kube::PodSpecPtr> specs;
  std::vector<Task> tasks;
  while (row.next()) {
    checkName(row);
    if (!row.cell("gpu_spec").empty() && !warnings.has("gpu_spec")) {
      warnings.add("gpu_spec",
                   row.location("gpu_spec") + ": it is not modelled; tasks run on any GPU");
    }
    const Size size = {row.integer("cpu_milli", kMaxAmount), row.integer("memory_mib", kMaxAmount),
                       row.integer("num_gpu", kMaxAmount)};
    kube::PodSpecPtr& spec = specs[size];
    if (!spec) spec = makeSpec(size);
    tasks.push_back(
        {std::string(row.cell("name")), timeIn(row, "creation_time"), runTimeIn(row), spec});
  }
  if (tasks.empty()) warnings.add(sourceName(path) + ": holds no tasks");
  std::ranges::stable_sort(tasks, {}, &Task::arrival);
  return tasks;
}

}  // namespace gpuscale::simulator
