#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/document/text_file.h"
#include "base/integers.h"
#include "base/text.h"
#include "simulator/scenario/trace_builder.h"

namespace gpuscale::simulator {
namespace {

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

Trace readOpenbTrace(const std::filesystem::path& path, Warnings& warnings,
                     const TraceTarget& target) {
  constexpr auto kRequired =
      std::to_array<std::string_view>({"name", "cpu_milli", "memory_mib", "num_gpu",
                                       "creation_time", "deletion_time", "scheduled_time"});
  const std::string text = readTextFile(path);
  CsvReader row(text, sourceName(path), kRequired);
  TraceBuilder builder(path, target.schedulerName);
  while (row.next()) {
    Task task{taskNameIn(row, "name")};
    TaskSize size{row.integer("cpu_milli", kMaxTaskAmount),
                  row.integer("memory_mib", kMaxTaskAmount) * 1024 * 1024,
                  row.integer("num_gpu", kMaxTaskAmount)};
    if (size.gpus > 0 && !target.sharedCards.empty()) size.percent = percentIn(row, warnings);
    if (size.gpus > 0) task.gpuTypes = gpuTypesIn(row, target, warnings);
    task.arrival = timeIn(row, "creation_time");
    task.runTime = runTimeIn(row);
    builder.add(std::move(task), size);
  }
  return std::move(builder).finish(warnings);
}

}  // namespace gpuscale::simulator
