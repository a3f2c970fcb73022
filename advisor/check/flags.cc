#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>

#include "advisor/check/traps.h"
#include "advisor/phrases.h"
#include "autoscaler/stock_options.h"
#include "autoscaler/totals.h"
#include "estimator/stock/balancing.h"

namespace gpuscale::advisor {
namespace {

using estimator::Offer;
using provider::NodeGroup;

void checkPrices(const Setup& setup, Findings& findings) {
  if (std::ranges::count(setup.settings.scaleUp.expanders, estimator::ExpanderKind::kPrice) == 0)
    return;
  for (const NodeGroup& group : setup.groups->groups) {
    if (group.pricePerHour) continue;
    findings.trap("UnpricedGroup", subjectOf(group),
                  "the price expander drops a group that has no price, even the only one that fits",
                  "give it a pricePerHour");
  }
}

void checkPriorities(Setup& setup, Findings& findings) {
  Warnings problems;
  stockOptionsOf(setup.settings, *setup.groups, setup.state, problems);
  // With no such ConfigMap in the files, it may still be in the cluster.
  const bool isGiven = !setup.state.priorityMaps().empty();
  for (const std::string& problem : problems.all()) {
    findings.add(isGiven ? Severity::kTrap : Severity::kNote, "PrioritiesUnusable",
                 "--expander=priority", problem,
                 isGiven ? "mend the ConfigMap, and keep it in the autoscaler's namespace"
                         : "give the ConfigMap with -f to have it checked");
  }
}

void checkLimits(const Setup& setup, Findings& findings) {
  Warnings problems;
  warnOfUncountedGpus(*setup.groups, setup.settings, problems);
  for (const std::string& problem : problems.all()) {
    findings.trap(
        "GpuLimitMisses", "--gpu-total", problem,
        "name a value of the gpuLabel; bound DRA, MIG and time-sliced groups by their maxSize");
  }
  for (std::size_t i = 0; i < setup.offers().size(); ++i) {
    const Offer& offer = setup.offers()[i];
    const estimator::Limits& limits = setup.question.errand.limits;
    if (offer.size >= offer.maxSize || roomFor(offer, limits) > 0) continue;
    findings.trap("GroupCannotGrow", subjectOf(setup.groups->groups[i]), whyClosed(offer, limits),
                  "raise that limit");
  }
}

/// True if the label only says which group or which place a node is of.
bool tellsOnlyWhere(const std::string& key, const NodeGroup& group) {
  const std::string_view value = group.hardware.meta.labels.get(key);
  const std::string_view zone = group.hardware.meta.labels.get(kube::kZoneLabel);
  // A group may well be named after its GPU, which is a real difference.
  const bool namesGroup = value == group.name && key.find("gpu") == std::string::npos &&
                          key.find("accelerator") == std::string::npos;
  return namesGroup || key.find("zone") != std::string::npos || key.ends_with("/region") ||
         (!zone.empty() && value.ends_with(zone));
}

/// Groups that may be meant to be balanced.
struct Twins {
  std::vector<std::size_t> groups;
  std::set<std::string> whereLabels;
};

std::vector<Twins> findTwins(const std::vector<NodeGroup>& groups,
                             const estimator::Balancing& rules) {
  std::map<std::string, Twins> byKind;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const kube::Node& node = groups[i].hardware;
    std::string kind;
    for (const auto& [name, amount] : node.capacity) {
      if (name != kube::kMemory) kind += fmt::format("{}={}\n", name, amount.nanos());
    }
    std::set<std::string> whereLabels;
    for (const auto& [key, value] : node.meta.labels.entries()) {
      if (tellsOnlyWhere(key, groups[i])) {
        whereLabels.insert(key);
      } else if (std::ranges::count(rules.ignoredLabels, key) == 0) {
        kind += fmt::format("{}={}\n", key, value);
      }
    }
    byKind[kind].groups.push_back(i);
    byKind[kind].whereLabels.merge(whereLabels);
  }
  std::vector<Twins> all;
  all.reserve(byKind.size());
  for (auto& [kind, twins] : byKind) all.push_back(std::move(twins));
  return all;
}

bool areBalancedWithout(const std::set<std::string>& labels, const Offer& a, const Offer& b,
                        estimator::Balancing rules) {
  rules.ignoredLabels.insert(rules.ignoredLabels.end(), labels.begin(), labels.end());
  std::array<Offer, 2> pair = {a, b};
  pair[1].size = 0;  // One that is full for now is still alike.
  return findPeers(0, pair, {}, {}, rules).offers.size() == pair.size();
}

void checkTwins(const Setup& setup, const Twins& twins, Findings& findings) {
  const auto areBalanced = [&](const std::set<std::string>& ignored, std::size_t a, std::size_t b) {
    return areBalancedWithout(ignored, setup.offers()[a], setup.offers()[b],
                              setup.settings.scaleUp.balancing);
  };
  std::vector<std::size_t> leaders;  // The first of some groups that are alike stands for them all.
  for (const std::size_t group : twins.groups) {
    const auto leader = std::ranges::find_if(
        leaders, [&](std::size_t other) { return areBalanced(twins.whereLabels, group, other); });
    if (leader == leaders.end()) {
      leaders.push_back(group);
      continue;
    }
    std::set<std::string> inTheWay = twins.whereLabels;
    for (const std::string& key : twins.whereLabels) {
      inTheWay.erase(key);
      if (!areBalanced(inTheWay, group, *leader)) inTheWay.insert(key);
    }
    if (inTheWay.empty()) continue;
    for (const std::size_t one : {*leader, group}) {
      findings.trap("BalancingDefeated", subjectOf(setup.groups->groups[one]),
                    "the groups are alike but for labels that name the group or its zone, so they "
                    "are not balanced: " +
                        listed(inTheWay),
                    fmt::format("give the autoscaler --balancing-ignore-label={}",
                                fmt::join(inTheWay, " --balancing-ignore-label=")));
    }
  }
}

void checkBalancing(const Setup& setup, Findings& findings) {
  const estimator::Balancing& rules = setup.settings.scaleUp.balancing;
  if (!rules.enabled || !rules.onlyLabels.empty()) return;
  for (const Twins& twins : findTwins(setup.groups->groups, rules))
    checkTwins(setup, twins, findings);
}

}  // namespace

void checkFlags(Setup& setup, Findings& findings) {
  checkPrices(setup, findings);
  checkPriorities(setup, findings);
  checkLimits(setup, findings);
  checkBalancing(setup, findings);
}

}  // namespace gpuscale::advisor
