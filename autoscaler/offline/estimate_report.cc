#include <fmt/format.h>

#include "autoscaler/offline/estimate.h"
#include "base/table.h"
#include "base/text.h"

namespace gpuscale::autoscaler {
namespace {

std::string describePurchases(const Estimate& estimate) {
  if (estimate.purchases.empty()) return "";
  std::vector<TableRow> rows = {{"GROUP", "NEW NODES", "PRICE/HOUR"}};
  for (const Estimate::Purchase& purchase : estimate.purchases) {
    rows.push_back(
        {purchase.group, std::to_string(purchase.nodes), formatPrice(purchase.pricePerHour)});
  }
  rows.push_back(
      {"total", std::to_string(estimate.totalNodes), formatPrice(estimate.pricePerHour)});
  rows.push_back({"lower bound", std::to_string(estimate.lowerBound.nodes),
                  formatPrice(estimate.lowerBound.pricePerHour)});
  return '\n' + formatTable(rows);
}

}  // namespace

Value toValue(const estimator::Reasons& reasons) {
  Value map = Value::map();
  for (const auto& [group, reason] : reasons) map.add(group, reason);
  return map;
}

std::string toText(const estimator::Reasons& reasons, std::string_view indent) {
  std::string text;
  for (const auto& [group, reason] : reasons) {
    text += fmt::format("{}{}: {}\n", indent, group, printable(reason));
  }
  return text;
}

std::string formatPrice(const std::optional<double>& price) {
  return price ? fmt::format("{:.2f}", *price) : "unknown";
}

Value toValue(const Estimate& estimate) {
  Value nodes = Value::map();
  for (const Estimate::Purchase& purchase : estimate.purchases)
    nodes.add(purchase.group, purchase.nodes);
  Value out =
      Value::map({{"policy", nameOf(estimate.policy)},
                  {"nodes", nodes},
                  {"totalNodes", estimate.totalNodes},
                  {"pricePerHour", estimate.pricePerHour},
                  {"lowerBound", Value::map({{"nodes", estimate.lowerBound.nodes},
                                             {"pricePerHour", estimate.lowerBound.pricePerHour}})},
                  {"pods", Value::map({{"total", estimate.pods},
                                       {"placed", estimate.pods - estimate.unplacedPods},
                                       {"unplaced", estimate.unplacedPods}})},
                  {"passedOver", toValue(estimate.passedOver)}});
  out.add("unplaced", Value::listOf(estimate.unplaced, [](const Estimate::Unplaced& line) {
            return Value::map({{"workload", line.workload},
                               {"count", line.count},
                               {"reasons", toValue(line.reasons)}});
          }));
  if (!estimate.placements) return out;
  out.add("placements", Value::listOf(*estimate.placements, [](const Estimate::Placement& line) {
            return Value::map({{"pod", line.pod},
                               {"group", line.group},
                               {"node", line.node},
                               {"devices", Value::listOf(line.devices, std::identity())}});
          }));
  return out;
}

std::string toText(const Estimate& estimate) {
  std::string text =
      fmt::format("Policy {} places {} of {} and buys {}.\n", nameOf(estimate.policy),
                  estimate.pods - estimate.unplacedPods, counted(estimate.pods, "pod"),
                  counted(estimate.totalNodes, "node"));
  text += describePurchases(estimate);
  if (!estimate.purchases.empty() && !estimate.passedOver.empty()) {
    text += "\nPassed over:\n" + toText(estimate.passedOver, "  ");
  }
  if (!estimate.unplaced.empty()) text += "\nCannot be placed:\n";
  for (const Estimate::Unplaced& line : estimate.unplaced) {
    text += fmt::format("  {} ({})\n{}", printable(line.workload), counted(line.count, "pod"),
                        toText(line.reasons, "    "));
  }
  if (!estimate.placements) return text;
  std::vector<TableRow> rows = {{"POD", "GROUP", "NODE", "DEVICES"}};
  for (const Estimate::Placement& line : *estimate.placements) {
    std::vector<std::string> names;
    for (const std::string& device : line.devices)
      names.push_back(device.substr(device.rfind('/') + 1));
    rows.push_back({line.pod, line.group.value_or("-"), line.node,
                    names.empty() ? "-" : fmt::format("{}", fmt::join(names, ","))});
  }
  return text + '\n' + formatTable(rows);
}

}  // namespace gpuscale::autoscaler
