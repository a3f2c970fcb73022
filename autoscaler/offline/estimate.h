#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "autoscaler/settings.h"
#include "base/document/value.h"
#include "estimator/appraisal.h"
#include "kube/manifests.h"

namespace gpuscale::autoscaler {

struct EstimateOptions {
  Settings settings;
  std::uint64_t seed = 1;
  bool listsPlacements = false;
};

/// What to buy for some workloads.
struct Estimate {
  struct Purchase {
    std::string group;
    std::int64_t nodes = 0;
    std::optional<double> pricePerHour;  ///< Of them all.
  };

  struct Bill {
    std::vector<Purchase> purchases;  ///< Only the groups that grow.
    std::int64_t totalNodes = 0;
    std::optional<double> pricePerHour;
    std::int64_t placedPods = 0;
  };

  struct Unplaced {
    std::string workload;
    std::int64_t count = 0;
    estimator::Reasons reasons;
  };

  struct Placement {
    std::string pod;
    std::optional<std::string> group;  ///< Empty for an existing node of no group.
    std::string node;
    std::vector<std::string> devices;  ///< "driver/pool/device".
  };

  estimator::Policy policy = estimator::Policy::kBest;
  Bill bill;
  std::optional<Bill> ofStock;  ///< Under `best`, what `stock` would have bought.
  estimator::Reasons passedOver;
  estimator::LowerBound lowerBound;
  estimator::Stranded stranded;
  std::int64_t pods = 0;  ///< Those that need a place: not the ones that are bound already.
  std::vector<Unplaced> unplaced;
  std::optional<std::vector<Placement>> placements;

  [[nodiscard]] std::int64_t unplacedPods() const { return pods - bill.placedPods; }
};

/// The nodes and bound pods among `objects` are the existing cluster. Its unbound pods, and those
/// that its workloads still lack, are placed. kwok's taint is left out, as in production.
Estimate estimate(const provider::NodeGroups& groups, kube::Manifests objects,
                  const EstimateOptions& options, Warnings& warnings);

Value toValue(const Estimate& estimate);
std::string toText(const Estimate& estimate);

/// A map from group to reason.
Value toValue(const estimator::Reasons& reasons);

/// A line for each reason, with that indent.
std::string toText(const estimator::Reasons& reasons, std::string_view indent);

/// Two decimals, or "unknown".
std::string formatPrice(const std::optional<double>& price);

}  // namespace gpuscale::autoscaler
