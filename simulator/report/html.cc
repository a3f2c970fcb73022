#include <algorithm>
#include <array>

#include <absl/strings/str_replace.h>

#include "base/document/writer.h"
#include "simulator/report/assets.h"
#include "simulator/report/report.h"
#include "simulator/report/tables.h"

namespace gpuscale::simulator {
namespace {

constexpr std::size_t kMostPageRows = 200;

/// Users' text reaches the page only as JSON, in which nothing can end the script element.
std::string pageOf(const Value& data) {
  const std::string json = absl::StrReplaceAll(toCompactJson(data), {{"<", "\\u003c"}});
  const auto view = [](std::string_view text) {
    return absl::string_view(text.data(), text.size());
  };
  return absl::StrReplaceAll(view(pageMarkup()), {{"/*STYLE*/", view(pageStyle())},
                                                  {"/*DATA*/", json},
                                                  {"/*CHARTS*/", view(chartLibrary())},
                                                  {"/*SCRIPT*/", view(pageScript())}});
}

Value tableData(const Table& table) {
  const auto row = [](const TableRow& cells) { return Value::listOf(cells, std::identity()); };
  return Value::map({{"title", table.title},
                     {"rows", Value::listOf(table.rows, row)},
                     {"leftOut", table.leftOut}});
}

Value tablesData(std::vector<Table> tables) {
  std::erase_if(tables, std::mem_fn(&Table::isEmpty));
  return Value::listOf(tables, tableData);
}

Value peaksOf(const Series& series) {
  return Value::listOf(series, std::mem_fn(&Sample::peak));
}

Value meansOf(const Series& series) {
  return Value::listOf(series, std::mem_fn(&Sample::mean));
}

/// What the group has cost by the end of each interval. Null if it has no price.
Value costsOf(const GroupResult& group, Duration span) {
  if (!group.cost || group.nodeHours == 0) return {};
  const Duration step = sampleStepFor(span);
  double hours = 0;
  return Value::listOf(group.nodes, [&](const Sample& sample) {
    hours += sample.mean * toHours(std::min(step, span));
    span -= step;
    return hours / group.nodeHours * group.cost.value_or(0);
  });
}

Value courseData(const Result& result) {
  Value groups = Value::list();
  for (const GroupResult& group : result.groups) {
    if (group.peak == 0) continue;
    groups.push(Value::map({{"name", group.name},
                            {"nodes", peaksOf(group.nodes)},
                            {"cost", costsOf(group, result.simulated)}}));
  }
  const auto bin = [](const WaitBin& one) {
    return Value::map(
        {{"label", one.upTo == Duration::max() ? "longer" : "≤ " + formatDuration(one.upTo)},
         {"pods", one.pods}});
  };
  return Value::map({{"span", toSeconds(result.simulated)},
                     {"step", toSeconds(sampleStepFor(result.simulated))},
                     {"groups", std::move(groups)},
                     {"pending", peaksOf(result.pendingPods)},
                     {"provisioned", meansOf(result.gpusProvisioned)},
                     {"allocated", meansOf(result.gpusAllocated)},
                     {"waits", Value::listOf(result.waitBins, bin)}});
}

Value timelineData(const Timeline& timeline) {
  const auto entry = [](const Timeline::Entry& one) {
    constexpr std::array kTopics = {"scale-up", "refusal", "scale-down", "kept", "trouble"};
    return Value::list(
        {toSeconds(one.at), kTopics.at(static_cast<std::size_t>(one.topic)), one.text});
  };
  return Value::map(
      {{"total", timeline.total()}, {"entries", Value::listOf(timeline.entries(), entry)}});
}

}  // namespace

std::string toHtml(const Result& result) {
  return pageOf(Value::map(
      {{"title", result.scenario},
       {"subtitle", describeSpan(result)},
       {"verdict", describeVerdict(result.expectations)},
       {"figures", tableData(figuresTable(result))},
       {"above", tablesData({expectationsTable(result), storyTable(result)})},
       {"course", courseData(result)},
       {"timeline", timelineData(result.timeline)},
       {"below",
        tablesData({groupsTable(result), workloadsTable(result, kMostPageRows),
                    pendingTable(result, kMostPageRows), keptTable(result, kMostPageRows)})}}));
}

std::string toHtml(const Study& study) {
  Value points = Value::list();
  for (const Variant& variant : study.variants()) {
    if (!variant.mean.cost) continue;
    points.push(Value::map({{"name", variant.label.variant},
                            {"x", variant.mean.waitP95},
                            {"y", variant.mean.cost},
                            {"onFrontier", variant.isOnFrontier}}));
  }
  return pageOf(Value::map(
      {{"title", study.identity.title},
       {"subtitle", describeRuns(study)},
       {"verdict", describeVerdict(study.outcomes())},
       {"above", Value::list()},
       {"points", std::move(points)},
       {"below", tablesData({variantsTable(study), expectationsTable(study, kMostPageRows)})}}));
}

}  // namespace gpuscale::simulator
