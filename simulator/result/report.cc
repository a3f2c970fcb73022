#include <algorithm>

#include <fmt/format.h>

#include "autoscaler/offline/estimate.h"
#include "base/table.h"
#include "base/text.h"
#include "simulator/result/result.h"

namespace gpuscale::simulator {
namespace {

using autoscaler::formatPrice;

/// The text lists this many of each kind of thing. The JSON has them all.
constexpr std::size_t kMaxLines = 15;

Value toValue(const PodCounts& pods) {
  return Value::map({{"total", pods.total},
                     {"scheduled", pods.scheduled},
                     {"unscheduled", pods.unscheduled()},
                     {"evicted", pods.evicted}});
}

Value toValue(const Waits& waits) {
  return Value::map({{"p50", toSeconds(waits.p50)},
                     {"p95", toSeconds(waits.p95)},
                     {"p99", toSeconds(waits.p99)},
                     {"max", toSeconds(waits.max)}});
}

std::string inWholeSeconds(Duration duration) {
  return formatDuration(std::chrono::round<std::chrono::seconds>(duration));
}

std::string andTheRest(std::size_t count) {
  return count <= kMaxLines ? ""
                            : fmt::format("... and {} more; -o json has all\n", count - kMaxLines);
}

std::string describeTotals(const Result& result) {
  const PodCounts& pods = result.overall.pods;
  const Waits& waits = result.overall.waits;
  std::string gpuHours = fmt::format("{:.1f} provisioned, {:.1f} allocated",
                                     result.gpuHoursProvisioned, result.gpuHoursAllocated);
  if (result.gpuHoursProvisioned > 0) {
    gpuHours +=
        fmt::format(" ({:.0f}%)", 100 * result.gpuHoursAllocated / result.gpuHoursProvisioned);
  }
  return formatTable(
      {{"Simulated",
        fmt::format("{} under policy {}", inWholeSeconds(result.simulated), nameOf(result.policy))},
       {"Pods", fmt::format("{} submitted, {} ran, {} never ran, {} evicted", pods.total,
                            pods.scheduled, pods.unscheduled(), pods.evicted)},
       {"Wait", fmt::format("p50 {}, p95 {}, p99 {}, max {}", inWholeSeconds(waits.p50),
                            inWholeSeconds(waits.p95), inWholeSeconds(waits.p99),
                            inWholeSeconds(waits.max))},
       {"GPU hours", gpuHours},
       {"Cost", formatPrice(result.cost)}});
}

std::string describeGroups(const Result& result) {
  std::vector<TableRow> rows = {{"GROUP", "PEAK", "FINAL", "NODE HOURS", "COST"}};
  for (const GroupResult& group : result.groups) {
    rows.push_back({group.name, std::to_string(group.peak), std::to_string(group.final),
                    fmt::format("{:.1f}", group.nodeHours), formatPrice(group.cost)});
  }
  return '\n' + formatTable(rows);
}

std::string describeWorkloads(const Result& result) {
  if (result.workloads.empty()) return "";
  std::vector<TableRow> rows = {
      {"WORKLOAD", "PODS", "NEVER RAN", "EVICTED", "WAIT P50", "WAIT P95"}};
  for (const auto& [name, workload] : result.workloads) {
    if (rows.size() > kMaxLines) break;
    rows.push_back({name, std::to_string(workload.pods.total),
                    std::to_string(workload.pods.unscheduled()),
                    std::to_string(workload.pods.evicted), inWholeSeconds(workload.waits.p50),
                    inWholeSeconds(workload.waits.p95)});
  }
  return '\n' + formatTable(rows) + andTheRest(result.workloads.size());
}

std::string describePending(const Result& result) {
  if (result.pending.empty()) return "";
  std::string text = "\nStill pending:\n";
  for (std::size_t i = 0; i < std::min(result.pending.size(), kMaxLines); ++i) {
    const PendingResult& line = result.pending[i];
    text += fmt::format("  {} ({})\n{}", printable(line.workload), counted(line.count, "pod"),
                        autoscaler::toText(line.reasons, "    "));
  }
  return text + andTheRest(result.pending.size());
}

std::string describeKept(const Result& result) {
  if (result.kept.empty()) return "";
  std::vector<TableRow> rows;
  for (const auto& [name, blockers] : result.kept) {
    if (rows.size() == kMaxLines) break;
    rows.push_back({"", name, blockers.front().describeFor(name)});
  }
  return "\nNodes at the end:\n" + formatTable(rows) + andTheRest(result.kept.size());
}

}  // namespace

Value toValue(const Result& result) {
  Value out = Value::map({{"policy", nameOf(result.policy)},
                          {"simulatedSeconds", toSeconds(result.simulated)},
                          {"cost", result.cost},
                          {"pods", toValue(result.overall.pods)},
                          {"waitSeconds", toValue(result.overall.waits)},
                          {"gpuHours", Value::map({{"provisioned", result.gpuHoursProvisioned},
                                                   {"allocated", result.gpuHoursAllocated}})}});
  Value& groups = out.entry("groups");
  for (const GroupResult& group : result.groups) {
    groups.add(group.name, Value::map({{"peak", group.peak},
                                       {"final", group.final},
                                       {"nodeHours", group.nodeHours},
                                       {"cost", group.cost}}));
  }
  Value& workloads = out.entry("workloads");
  for (const auto& [name, workload] : result.workloads) {
    workloads.add(name, Value::map({{"pods", toValue(workload.pods)},
                                    {"waitSeconds", toValue(workload.waits)}}));
  }
  out.add("pending", Value::listOf(result.pending, [](const PendingResult& line) {
            return Value::map({{"workload", line.workload},
                               {"count", line.count},
                               {"reasons", autoscaler::toValue(line.reasons)}});
          }));
  Value& kept = out.entry("keptNodes");
  for (const auto& [name, blockers] : result.kept) {
    kept.add(name, Value::listOf(blockers, std::mem_fn(&utilization::Blocker::toValue)));
  }
  out.add("expectations", Value::list());
  return out;
}

std::string toText(const Result& result) {
  return describeTotals(result) + describeGroups(result) + describeWorkloads(result) +
         describePending(result) + describeKept(result);
}

}  // namespace gpuscale::simulator
