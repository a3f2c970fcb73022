#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kube/resources.h"

namespace gpuscale::estimator {

/// The values of --expander.
enum class ExpanderKind : std::uint8_t {
  kLeastWaste,
  kMostPods,
  kLeastNodes,
  kPrice,
  kPriority,
  kRandom,
  kGrpc,  ///< Taken to be gpuscale's own: see estimator/judge.h.
};

/// --balance-similar-node-groups and its kin. A ratio is relative to the larger of two values.
struct Balancing {
  bool enabled = false;
  double memoryRatio = 0.015;
  double allocatableRatio = 0.05;
  double freeRatio = 0.05;
  std::vector<std::string> ignoredLabels;
  std::vector<std::string> onlyLabels;  ///< If there are any, nothing else is compared.
};

/// All that cluster-autoscaler's choice of groups depends on, beside the offers and the pods.
struct StockOptions {
  std::vector<ExpanderKind> expanders = {ExpanderKind::kLeastWaste};
  Balancing balancing;
  std::map<std::string, std::int64_t> priorities;  ///< Of the groups that have one, by name.

  /// What the provider answers for a pod with these requests, for an hour. Without it, or where it
  /// has no answer, the price expander can't score a group.
  std::function<std::optional<double>(const kube::ResourceList&)> podPrice;
  std::int64_t registeredNodes = 0;  ///< The price expander likes larger nodes in larger clusters.
  std::string gpuLabel;
  std::vector<std::string> accelerators;
};

}  // namespace gpuscale::estimator
