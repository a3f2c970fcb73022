#include <fmt/format.h>

#include "autoscaler/offline/estimate.h"
#include "base/table.h"
#include "base/text.h"

namespace gpuscale::autoscaler {
namespace {

std::string describePurchases(const Estimate& estimate) {
  const Estimate::Bill& bill = estimate.bill;
  if (bill.purchases.empty()) return "";
  std::vector<TableRow> rows = {{"GROUP", "NEW NODES", "PRICE/HOUR"}};
  const auto addRow = [&](const std::string& name, std::int64_t nodes,
                          const std::optional<double>& price) {
    rows.push_back({name, std::to_string(nodes), formatPrice(price)});
  };
  for (const Estimate::Purchase& purchase : bill.purchases)
    addRow(purchase.group, purchase.nodes, purchase.pricePerHour);
  addRow("total", bill.totalNodes, bill.pricePerHour);
  addRow("lower bound", estimate.lowerBound.nodes, estimate.lowerBound.pricePerHour);
  return '\n' + formatTable(rows);
}

std::string describeStranded(const Estimate& estimate) {
  if (estimate.bill.purchases.empty()) return "";
  const std::map<std::string, double>& resources = estimate.stranded.resources;
  const auto amountOf = [&](const char* name) {
    return resources.contains(name) ? resources.at(name) : 0;
  };
  return fmt::format("\nLeft unused on the new nodes: {} GPUs, {} cpu and {:.1f}Gi of memory.\n",
                     estimate.stranded.gpus, amountOf(kube::kCpu),
                     amountOf(kube::kMemory) / (1U << 30U));
}

/// True if the search of `best` stopped with its plan still above the lower bound.
bool isCutShort(const Estimate& estimate) {
  constexpr double kRounding = 1e-3;
  if (estimate.policy != estimator::Policy::kBest) return false;
  const std::optional<double>& price = estimate.bill.pricePerHour;
  const std::optional<double>& least = estimate.lowerBound.pricePerHour;
  return price && least ? *price > *least + kRounding
                        : estimate.bill.totalNodes > estimate.lowerBound.nodes;
}

std::string describeStock(const Estimate& estimate) {
  if (!estimate.ofStock || estimate.ofStock->totalNodes + estimate.bill.totalNodes == 0) return "";
  const Estimate::Bill& bill = *estimate.ofStock;
  std::vector<std::string> parts;
  parts.reserve(bill.purchases.size());
  for (const Estimate::Purchase& purchase : bill.purchases)
    parts.push_back(fmt::format("{} {}", purchase.nodes, purchase.group));
  return fmt::format(
      "Policy stock would place {} and buy {}{}{}.\n", counted(bill.placedPods, "pod"),
      counted(bill.totalNodes, "node"),
      parts.empty() ? "" : fmt::format(" ({})", fmt::join(parts, ", ")),
      bill.pricePerHour ? fmt::format(" at {} an hour", formatPrice(bill.pricePerHour)) : "");
}

void addBill(const Estimate::Bill& bill, std::int64_t pods, Value& out) {
  Value nodes = Value::map();
  for (const Estimate::Purchase& purchase : bill.purchases)
    nodes.add(purchase.group, purchase.nodes);
  out.add("nodes", nodes);
  out.add("totalNodes", bill.totalNodes);
  out.add("pricePerHour", bill.pricePerHour);
  out.add("pods", Value::map({{"total", pods},
                              {"placed", bill.placedPods},
                              {"unplaced", pods - bill.placedPods}}));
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
  Value out = Value::map({{"policy", nameOf(estimate.policy)}});
  addBill(estimate.bill, estimate.pods, out);
  out.add("lowerBound", Value::map({{"nodes", estimate.lowerBound.nodes},
                                    {"pricePerHour", estimate.lowerBound.pricePerHour}}));
  out.add("searchCutShort", isCutShort(estimate));
  Value resources = Value::map();
  for (const auto& [name, amount] : estimate.stranded.resources) resources.add(name, amount);
  out.add("stranded", Value::map({{"gpus", estimate.stranded.gpus}, {"resources", resources}}));
  if (estimate.ofStock) {
    Value stock = Value::map();
    addBill(*estimate.ofStock, estimate.pods, stock);
    out.add("stock", stock);
  }
  out.add("passedOver", toValue(estimate.passedOver));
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
  std::string text = fmt::format(
      "Policy {} places {} of {} and buys {}.\n", nameOf(estimate.policy), estimate.bill.placedPods,
      counted(estimate.pods, "pod"), counted(estimate.bill.totalNodes, "node"));
  text += describePurchases(estimate) + describeStranded(estimate) + describeStock(estimate);
  if (isCutShort(estimate))
    text += "The search stopped above the lower bound, so a better plan may exist.\n";
  if (!estimate.bill.purchases.empty() && !estimate.passedOver.empty()) {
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
    names.reserve(line.devices.size());
    for (const std::string& device : line.devices)
      names.push_back(device.substr(device.rfind('/') + 1));
    rows.push_back({line.pod, line.group.value_or("-"), line.node,
                    names.empty() ? "-" : fmt::format("{}", fmt::join(names, ","))});
  }
  return text + '\n' + formatTable(rows);
}

}  // namespace gpuscale::autoscaler
