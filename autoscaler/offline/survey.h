#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "autoscaler/settings.h"
#include "base/document/value.h"
#include "kube/manifests.h"

namespace gpuscale::autoscaler {

/// How full the nodes of a dump are, and what keeps each.
struct Survey {
  struct Node {
    std::optional<std::string> group;
    std::vector<utilization::Figure> figures;
    std::vector<utilization::PoolUsage> pools;  ///< As `best` sees them.
    utilization::Usage best;
    utilization::Usage stock;
    double threshold = 0;
    std::vector<utilization::Blocker> blockers;  ///< With none, it can go.
  };

  estimator::Policy policy = estimator::Policy::kStock;  ///< Of the thresholds and blockers.
  std::map<std::string, Node> nodes;
};

/// The removable nodes can all go together; timers are not looked at. "Now" is the latest time that
/// the dump mentions. With no `groups`, every node is judged as if its group could shrink to zero.
/// Throws InputError if there is no node.
Survey survey(const std::optional<provider::NodeGroups>& groups, kube::Manifests objects,
              const Settings& settings, Warnings& warnings);

Value toValue(const Survey& survey);
std::string toText(const Survey& survey);

}  // namespace gpuscale::autoscaler
