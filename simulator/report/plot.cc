#include "simulator/report/plot.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "base/text.h"
#include "simulator/report/tables.h"

namespace gpuscale::simulator {
namespace {

constexpr std::size_t kColumns = 56;
constexpr std::size_t kLines = 10;

/// Each column shows the peak of its time. Only zero is blank.
std::string sparkline(const char* name, const Series& series) {
  constexpr std::array kBars = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const double highest = std::ranges::max(series, {}, &Sample::peak).peak;
  if (highest == 0) return "";
  std::string bars;
  for (std::size_t column = 0; column < kColumns; ++column) {
    const std::size_t from = column * series.size() / kColumns;
    const std::size_t to = std::max((column + 1) * series.size() / kColumns, from + 1);
    const double peak =
        std::ranges::max(std::span(series).subspan(from, to - from), {}, &Sample::peak).peak;
    bars += kBars.at(static_cast<std::size_t>(std::ceil(peak / highest * (kBars.size() - 1))));
  }
  return fmt::format("{:<11}{}  peak {}\n", name, bars, formatNumber(highest, 1));
}

/// Where `value` lies among `steps` from `low` to `high`.
std::size_t stepOf(double value, double low, double high, std::size_t steps) {
  return high == low ? 0
                     : std::llround((value - low) / (high - low) * static_cast<double>(steps - 1));
}

}  // namespace

std::string plotCourse(const Result& result) {
  if (result.pendingPods.empty()) return "";
  const std::string lines = sparkline("Nodes", result.nodes) +
                            sparkline("GPUs used", result.gpusAllocated) +
                            sparkline("Pending", result.pendingPods);
  if (lines.empty()) return "";
  return fmt::format("{}{:<11}0s{:>{}}\n", lines, "", inWholeSeconds(result.simulated),
                     kColumns - 2);
}

std::string plotVariants(std::span<const Variant> variants) {
  std::vector<double> costs;
  std::vector<double> waits;
  for (const Variant& variant : variants) {
    if (!variant.mean.cost) break;
    costs.push_back(*variant.mean.cost);
    waits.push_back(variant.mean.waitP95);
  }
  if (costs.size() < 2) return "";
  const auto [cheapest, dearest] = std::ranges::minmax(costs);
  const auto [shortest, longest] = std::ranges::minmax(waits);
  std::vector<std::string> lines(kLines, std::string(kColumns + 6, ' '));
  for (std::size_t i = 0; i < costs.size(); ++i) {
    std::string& line = lines[kLines - 1 - stepOf(costs[i], cheapest, dearest, kLines)];
    const std::size_t column = stepOf(waits[i], shortest, longest, kColumns);
    const std::string mark = fmt::format(" {} ", i + 1);
    // Where two would touch, the cheaper one is shown.
    if (trim(std::string_view(line).substr(column, mark.size())).empty())
      line.replace(column, mark.size(), mark);
  }
  const std::string top = fmt::format("{:.2f}", dearest);
  const std::size_t margin = std::max<std::size_t>(top.size(), 8);
  std::string text = fmt::format("{:>{}}\n", "Cost", margin);
  for (std::size_t i = 0; i < kLines; ++i) {
    std::string scale = i == 0 ? top : "";
    if (i == kLines - 1) scale = fmt::format("{:.2f}", cheapest);
    lines[i].erase(lines[i].find_last_not_of(' ') + 1);
    text += fmt::format("{:>{}} |{}\n", scale, margin, lines[i]);
  }
  return text + fmt::format("{:>{}} +{:-<{}}\n{:>{}}   {:<{}}{:>{}}\n", "", margin, "",
                            kColumns + 2, "Wait p95", margin, inWholeSeconds(shortest),
                            kColumns / 2, inWholeSeconds(longest), kColumns / 2);
}

}  // namespace gpuscale::simulator
