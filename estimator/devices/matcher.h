#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "estimator/devices/classes.h"
#include "estimator/devices/inventory.h"
#include "estimator/devices/selectors.h"

namespace gpuscale::estimator {

/// A device that passes a request's selectors and is large enough for it, or on which one fails.
struct Candidate {
  DeviceId device = 0;
  const std::string* error = nullptr;
  bool isTolerated = true;
  std::vector<Draw> share;  ///< What the request would take, if the device is shareable.
};

/// For a candidate with an error.
std::string describeError(const Candidate& candidate, const Inventory& inventory);
std::string describeMissingClass(const std::string& name);

struct MatchedAlternative {
  const kube::DeviceRequest* request = nullptr;
  const kube::DeviceAlternative* source = nullptr;
  std::vector<Candidate> candidates;
  std::uint64_t constraints = 0;  ///< A bit for each of the claim's that covers it.
  bool hasErrors = false;
};

struct MatchedConstraint {
  static constexpr std::int32_t kAbsent = -1;

  bool wantsDistinct = false;
  std::vector<std::int32_t> values;  ///< For each device, a number that stands for its attribute.
};

/// All that can be known of a claim on one kind of node before looking at what is taken there.
struct MatchedClaim {
  kube::ClaimSpecPtr spec;
  std::vector<std::vector<MatchedAlternative>> requests;
  std::vector<MatchedConstraint> constraints;
  std::string error;  ///< Set if it can't even be tried.
};

/// Claims of equal content are one ClaimKind, which lives as long as its Matcher.
struct ClaimKind {
  kube::ClaimSpecPtr spec;
  std::string key;  ///< The content as text.
};

/// Matches claims against inventories, with a cluster's classes.
class Matcher {
 public:
  /// An inventory, with the claims that have been matched against it.
  struct Matches {
    explicit Matches(std::span<const kube::CurrentPool> pools) : inventory(pools) {}

    Inventory inventory;
    std::uint64_t classesVersion = 0;
    std::unordered_map<const ClaimKind*, MatchedClaim> claims;
  };
  /// Class names, each with a number of devices.
  using DeviceCounts = std::vector<std::pair<std::string_view, std::int64_t>>;

  DeviceClasses& classes() { return classes_; }
  Selectors& selectors() { return selectors_; }

  const ClaimKind& kindOf(const kube::ClaimSpecPtr& spec);
  /// The claim that the scheduler makes for extended resources.
  const ClaimKind& kindOf(const DeviceCounts& counts);

  /// Pools whose slices share their content share the result.
  std::shared_ptr<Matches> matchesFor(std::span<const kube::CurrentPool> pools);

  /// The result holds until a class changes.
  const MatchedClaim& match(const ClaimKind& claim, Matches& against);

 private:
  MatchedAlternative match(const kube::DeviceAlternative& alternative,
                           const kube::DeviceClass& deviceClass, const Inventory& inventory);

  DeviceClasses classes_;
  Selectors selectors_;
  std::map<std::string, ClaimKind> kinds_;
  std::map<std::string, const ClaimKind*> kindsByCounts_;
  std::map<std::string, std::weak_ptr<Matches>> inventories_;
  std::size_t sweepAt_ = 64;
};

}  // namespace gpuscale::estimator
