#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "autoscaler/offline/survey.h"
#include "base/table.h"
#include "base/text.h"

namespace gpuscale::autoscaler {
namespace {

using utilization::Figure;
using utilization::Usage;

Value shareOf(const Usage& usage) {
  return usage.deciding ? Value(usage.deciding->share) : Value();
}

Value resourceOf(const Usage& usage) {
  return usage.deciding ? Value(usage.deciding->resource) : Value();
}

std::string percent(double share) {
  return formatNumber(100 * share, 1) + '%';
}

std::string describe(const Figure& figure) {
  return figure.resource + ' ' + percent(figure.share);
}

std::string describe(const Usage& usage) {
  return usage.deciding ? describe(*usage.deciding) : "-";
}

Value cardsOf(const Survey::Node& node) {
  Value cards = Value::list();
  for (const utilization::PoolUsage& pool : node.pools) {
    for (const utilization::CardUsage& card : pool.cards) {
      cards.push(Value::map({{"pool", pool.pool.toString()},
                             {"name", card.name},
                             {"utilization", card.share},
                             {"devices", Value::listOf(card.devicesInUse, std::identity())}}));
    }
  }
  return cards;
}

std::string describeCards(const Survey& survey) {
  constexpr int kBarLength = 7;  // A mark for each compute slice.
  std::vector<TableRow> rows = {{"NODE", "DRIVER", "CARD", "OCCUPANCY", "DEVICES IN USE"}};
  for (const auto& [name, node] : survey.nodes) {
    for (const utilization::PoolUsage& pool : node.pools) {
      for (const utilization::CardUsage& card : pool.cards) {
        const auto marks = std::clamp<std::int64_t>(std::llround(card.share * kBarLength),
                                                    card.share > 0 ? 1 : 0, kBarLength);
        rows.push_back(
            {name, pool.pool.driver, card.name,
             fmt::format("{:.<{}} {}", std::string(marks, '#'), kBarLength, percent(card.share)),
             fmt::format("{}", fmt::join(card.devicesInUse, ", "))});
      }
    }
  }
  return rows.size() == 1 ? "" : '\n' + formatTable(rows);
}

}  // namespace

Value toValue(const Survey& survey) {
  Value nodes = Value::map();
  for (const auto& [name, node] : survey.nodes) {
    Value figures = Value::map();
    for (const Figure& figure : node.figures) figures.add(figure.resource, figure.share);
    nodes.add(
        name,
        Value::map({{"utilization", shareOf(node.best)},
                    {"stock", shareOf(node.stock)},
                    {"resource", resourceOf(node.best)},
                    {"stockResource", resourceOf(node.stock)},
                    {"figures", figures},
                    {"cards", cardsOf(node)},
                    {"group", node.group},
                    {"threshold", node.threshold},
                    {"removable", node.blockers.empty()},
                    {"blockers",
                     Value::listOf(node.blockers, std::mem_fn(&utilization::Blocker::toValue))}}));
  }
  Value out = Value::map({{"policy", nameOf(survey.policy)}});
  out.add("nodes", std::move(nodes));
  return out;
}

std::string toText(const Survey& survey) {
  std::vector<TableRow> rows = {
      {"NODE", "GROUP", "BEST", "STOCK", "THRESHOLD", "REMOVABLE", "IN USE"}};
  std::string kept;
  for (const auto& [name, node] : survey.nodes) {
    std::vector<std::string> inUse;
    for (const Figure& figure : node.figures) {
      if (figure.share > 0) inUse.push_back(describe(figure));
    }
    rows.push_back({name, node.group.value_or("-"), describe(node.best), describe(node.stock),
                    percent(node.threshold), node.blockers.empty() ? "yes" : "no",
                    fmt::format("{}", fmt::join(inUse, ", "))});
    if (!node.blockers.empty()) kept += fmt::format("  {}\n", printable(name));
    for (const utilization::Blocker& blocker : node.blockers) {
      kept += fmt::format("    {}\n", printable(blocker.describeFor(name)));
    }
  }
  std::string tables = formatTable(rows) + describeCards(survey);
  if (kept.empty()) return tables;
  return fmt::format("{}\nWhat keeps them, under {}:\n{}", tables, nameOf(survey.policy), kept);
}

}  // namespace gpuscale::autoscaler
