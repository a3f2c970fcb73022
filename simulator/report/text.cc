#include "base/text.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "autoscaler/offline/estimate.h"
#include "simulator/report/plot.h"
#include "simulator/report/report.h"
#include "simulator/report/tables.h"

namespace gpuscale::simulator {
namespace {

/// The text lists this many of each kind of thing. The JSON has them all.
constexpr std::size_t kMaxLines = 15;

std::string andTheRest(std::size_t count) {
  return count == 0 ? "" : fmt::format("... and {} more; -o json has all\n", count);
}

std::string paragraph(const std::string& text) {
  return text.empty() ? "" : '\n' + text;
}

/// With heads in capitals, as kubectl has them.
std::string withHeads(Table table) {
  if (table.isEmpty()) return "";
  for (std::string& head : table.rows.front())
    std::ranges::transform(head, head.begin(), [](unsigned char c) { return std::toupper(c); });
  return '\n' + formatTable(table.rows) + andTheRest(table.leftOut);
}

/// Indented under its title, with no heads.
std::string underTitle(Table table) {
  if (table.isEmpty()) return "";
  table.rows.erase(table.rows.begin());
  for (TableRow& row : table.rows) row.insert(row.begin(), "");
  return fmt::format("\n{}:\n{}{}", printable(table.title), formatTable(table.rows),
                     andTheRest(table.leftOut));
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
      {{result.isLive ? "Played" : "Simulated", describeSpan(result)},
       {"Pods", fmt::format("{} submitted, {} ran, {} never ran, {} evicted", pods.total,
                            pods.scheduled, pods.unscheduled(), pods.evicted)},
       {"Wait", fmt::format("p50 {}, p95 {}, p99 {}, max {}", inWholeSeconds(waits.p50),
                            inWholeSeconds(waits.p95), inWholeSeconds(waits.p99),
                            inWholeSeconds(waits.max))},
       {"GPU hours", gpuHours},
       {"Cost", autoscaler::formatPrice(result.cost)}});
}

std::string describePending(const Result& result) {
  if (result.pending.empty()) return "";
  std::string text = "\nStill pending:\n";
  const std::size_t shown = std::min(result.pending.size(), kMaxLines);
  for (const PendingResult& line : std::span(result.pending).first(shown)) {
    text += fmt::format("  {} ({})\n{}", printable(line.workload), counted(line.count, "pod"),
                        autoscaler::toText(line.reasons, "    "));
  }
  return text + andTheRest(result.pending.size() - shown);
}

std::string lastLine(const std::string& verdict) {
  return verdict.empty() ? "" : '\n' + verdict + '\n';
}

}  // namespace

std::string toText(const Result& result) {
  return describeTotals(result) + paragraph(plotCourse(result)) + withHeads(groupsTable(result)) +
         withHeads(workloadsTable(result, kMaxLines)) + describePending(result) +
         underTitle(keptTable(result, kMaxLines)) + underTitle(storyTable(result)) +
         (result.baseline ? '\n' + formatTable(figuresTable(result).rows) : "") +
         underTitle(expectationsTable(result)) + lastLine(describeVerdict(result.expectations));
}

std::string toText(const Study& study) {
  const Table variants = variantsTable(study);
  return fmt::format("{}: {}\n", printable(study.identity.title), describeRuns(study)) +
         (study.identity.kind == "sweep"
              ? withHeads(variants) + paragraph(plotVariants(rankedVariants(study)))
              : '\n' + formatTable(variants.rows)) +
         underTitle(expectationsTable(study, kMaxLines)) +
         lastLine(describeVerdict(study.outcomes()));
}

}  // namespace gpuscale::simulator
