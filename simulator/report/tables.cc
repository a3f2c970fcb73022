#include "simulator/report/tables.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "autoscaler/offline/estimate.h"
#include "base/text.h"

namespace gpuscale::simulator {
namespace {

using autoscaler::formatPrice;

/// " (+3.2%)". Empty if there is none to speak of.
std::string describeChange(std::optional<double> from, std::optional<double> to) {
  if (!from || !to || *from == 0) return "";
  const double percent = 100 * (*to - *from) / *from;
  return std::abs(percent) < 0.05 ? "" : fmt::format(" ({:+.1f}%)", percent);
}

/// False once the table has `most` rows under its heads. The row then counts as left out.
bool takesRow(Table& table, std::size_t most) {
  if (table.rows.size() <= most) return true;
  ++table.leftOut;
  return false;
}

/// "95.20", or "95.20 (91.00 to 99.40)".
template <typename Format>
std::string withRange(double mean, Variant::Range range, const Format& format) {
  if (format(range.min) == format(range.max)) return format(mean);
  return fmt::format("{} ({} to {})", format(mean), format(range.min), format(range.max));
}

Table sweepTable(const Study& study, std::size_t most) {
  const bool isJudged = !study.outcomes().empty();
  const std::vector<Variant> variants = rankedVariants(study);
  Table table{"Variants", {{"#", "Variant", "Cost", "Wait p95", "Never ran", "Frontier"}}};
  if (isJudged) table.rows[0].emplace_back("Expectations");
  for (const Variant& variant : variants) {
    if (!takesRow(table, most)) continue;
    const Headline& mean = variant.mean;
    table.rows.push_back(
        {std::to_string(table.rows.size()), variant.label.variant,
         mean.cost ? withRange(*mean.cost, variant.cost, formatPrice) : formatPrice(mean.cost),
         withRange(mean.waitP95, variant.waitP95, [](double wait) { return inWholeSeconds(wait); }),
         formatNumber(mean.unscheduled, 1), variant.isOnFrontier ? "yes" : ""});
    if (isJudged) table.rows.back().emplace_back(labelOf(variant.verdict));
  }
  return table;
}

}  // namespace

std::string inWholeSeconds(Duration duration) {
  return formatDuration(std::chrono::round<std::chrono::seconds>(duration));
}

std::string inWholeSeconds(double seconds) {
  return formatDuration(std::chrono::seconds(std::llround(std::min(seconds, 1e12))));
}

std::string describeSpan(const Result& result) {
  if (result.isLive) return inWholeSeconds(result.simulated) + " on a live cluster";
  return fmt::format("{} under policy {}", inWholeSeconds(result.simulated), nameOf(result.policy));
}

std::string describeRuns(const Study& study) {
  std::string all = counted(study.identity.totalRuns, "run");
  if (std::ssize(study.runs) == study.identity.totalRuns) return all;
  return fmt::format("{} of {}", study.runs.size(), all);
}

Table figuresTable(std::span<const std::pair<std::string, Headline>> runs) {
  Table table{"Figures", {{""}}};
  for (const auto& [name, headline] : runs) table.rows[0].push_back(name);
  const auto addRow = [&](const char* name, const auto& figure, const auto& format) {
    TableRow& row = table.rows.emplace_back(TableRow{name});
    for (const auto& [title, headline] : runs) {
      const auto value = std::invoke(figure, headline);
      row.push_back(format(value) + describeChange(std::invoke(figure, runs[0].second), value));
    }
  };
  const auto wait = [](double seconds) { return inWholeSeconds(seconds); };
  const auto amount = [](double value) { return formatNumber(value, 1); };
  addRow("Cost", &Headline::cost, formatPrice);
  addRow("Wait p50", &Headline::waitP50, wait);
  addRow("Wait p95", &Headline::waitP95, wait);
  addRow("Wait max", &Headline::waitMax, wait);
  addRow("Pods", &Headline::pods, amount);
  addRow("Never ran", &Headline::unscheduled, amount);
  addRow("Evicted", &Headline::evicted, amount);
  addRow("GPU hours provisioned", &Headline::gpuHoursProvisioned, amount);
  addRow("GPU hours allocated", &Headline::gpuHoursAllocated, amount);
  addRow("Span", [](const Headline& one) { return toSeconds(one.simulated); }, wait);
  return table;
}

Table figuresTable(const Result& result) {
  std::vector<std::pair<std::string, Headline>> runs;
  if (result.baseline) runs.emplace_back("Baseline", *result.baseline);
  runs.emplace_back("This run", headlineOf(result));
  return figuresTable(runs);
}

Table groupsTable(const Result& result) {
  Table table{"Groups", {{"Group", "Peak", "Final", "Node hours", "Cost"}}};
  for (const GroupResult& group : result.groups) {
    table.rows.push_back({group.name, std::to_string(group.peak), std::to_string(group.final),
                          fmt::format("{:.1f}", group.nodeHours), formatPrice(group.cost)});
  }
  return table;
}

Table workloadsTable(const Result& result, std::size_t most) {
  std::vector<std::pair<std::string_view, const WorkloadResult*>> order;
  order.reserve(result.workloads.size());
  for (const auto& [name, workload] : result.workloads) order.emplace_back(name, &workload);
  if (order.size() > most) {
    std::ranges::stable_sort(order, std::greater(), [](const auto& entry) {
      return std::pair(entry.second->pods.unscheduled(), entry.second->waits.p95);
    });
  }
  Table table{"Workloads", {{"Workload", "Pods", "Never ran", "Evicted", "Wait p50", "Wait p95"}}};
  for (const auto& [name, workload] : order) {
    if (!takesRow(table, most)) continue;
    table.rows.push_back(
        {std::string(name), std::to_string(workload->pods.total),
         std::to_string(workload->pods.unscheduled()), std::to_string(workload->pods.evicted),
         inWholeSeconds(workload->waits.p50), inWholeSeconds(workload->waits.p95)});
  }
  return table;
}

Table pendingTable(const Result& result, std::size_t most) {
  Table table{"Still pending", {{"Workload", "Pods", "Why"}}};
  for (const PendingResult& line : result.pending) {
    if (!takesRow(table, most)) continue;
    table.rows.push_back(
        {line.workload, std::to_string(line.count), estimator::describe(line.reasons)});
  }
  return table;
}

Table keptTable(const Result& result, std::size_t most) {
  Table table{"Nodes at the end", {{"Node", "Why it stays"}}};
  for (const auto& [name, blockers] : result.kept) {
    if (takesRow(table, most)) table.rows.push_back({name, blockers.front().describeFor(name)});
  }
  return table;
}

Table storyTable(const Result& result) {
  if (!result.story) return {};
  const Story& story = *result.story;
  Table table{fmt::format("The story of {}, of {}", story.pod, story.workload),
              {{"Time", "Event"}}};
  if (story.among > 1) table.title += fmt::format(" (of {} pods, it waited longest)", story.among);
  for (const auto& [at, text] : story.events) table.rows.push_back({inWholeSeconds(at), text});
  return table;
}

std::vector<Variant> rankedVariants(const Study& study) {
  std::vector<Variant> variants = study.variants();
  std::ranges::stable_sort(variants, {}, [](const Variant& variant) {
    return std::pair(variant.mean.cost.value_or(std::numeric_limits<double>::max()),
                     variant.mean.waitP95);
  });
  return variants;
}

Table variantsTable(const Study& study, std::size_t most) {
  if (study.identity.kind == "sweep") return sweepTable(study, most);
  std::vector<std::pair<std::string, Headline>> runs;
  runs.reserve(study.runs.size());
  for (const Run& run : study.runs) runs.emplace_back(run.label.name(), run.headline);
  return figuresTable(runs);
}

Table expectationsTable(const Result& result) {
  Table table{"Expectations", {{"Verdict", "Expectation", "Seen"}}};
  for (const Outcome& outcome : result.expectations)
    table.rows.push_back({labelOf(outcome.verdict), outcome.expression, outcome.evidence()});
  return table;
}

Table expectationsTable(const Study& study, std::size_t most) {
  Table table{"Expectations that do not hold", {{"Verdict", "Expectation", "Seen", "Run"}}};
  for (const Run& run : study.runs) {
    for (const Outcome& outcome : run.outcomes) {
      if (outcome.verdict == Verdict::kPassed || !takesRow(table, most)) continue;
      table.rows.push_back(
          {labelOf(outcome.verdict), outcome.expression, outcome.evidence(), run.label.name()});
    }
  }
  return table;
}

std::string describeVerdict(std::span<const Outcome> outcomes) {
  if (outcomes.empty()) return "";
  return fmt::format("{}: {} of {} held", labelOf(worstOf(outcomes)),
                     std::ranges::count(outcomes, Verdict::kPassed, &Outcome::verdict),
                     counted(std::ssize(outcomes), "expectation"));
}

}  // namespace gpuscale::simulator
