#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kube/object.h"
#include "kube/placement.h"
#include "kube/resources.h"
#include "kube/selector.h"
#include "kube/taint.h"

namespace gpuscale::kube {

struct ResourceRequirements {
  ResourceList requests;
  ResourceList limits;

  bool operator==(const ResourceRequirements&) const = default;
};

/// One of the pod's claims that a container uses.
struct ClaimUse {
  std::string claim;
  std::string request;  ///< Empty for all of its devices.

  bool operator==(const ClaimUse&) const = default;
};

struct Container {
  std::string name;
  std::string image;
  ResourceRequirements resources;
  bool isSidecar = false;  ///< An init container that keeps running.
  std::vector<ClaimUse> claims;

  bool operator==(const Container&) const = default;
};

struct PreferredTerm {
  std::int64_t weight = 1;
  NodeSelectorTerm term;

  bool operator==(const PreferredTerm&) const = default;
};

/// An entry of `spec.resourceClaims`.
struct PodClaim {
  std::string name;
  std::string source;       ///< The name of a ResourceClaim, or of a template for one.
  bool isTemplate = false;  ///< Each pod then gets a claim of its own. Otherwise they share one.

  bool operator==(const PodClaim&) const = default;
};

/// All of a pod's spec but its nodeName, so that the pods of one template can share it.
struct PodSpec {
  std::vector<Container> containers;
  std::vector<Container> initContainers;
  ResourceRequirements resources;  ///< At the pod's level.
  ResourceList overhead;
  std::vector<PodClaim> claims;

  Selector nodeSelector;
  std::vector<NodeSelectorTerm> requiredAffinity;  ///< Any one must match. Empty asks nothing.
  std::vector<PreferredTerm> preferredAffinity;
  std::vector<Toleration> tolerations;
  std::vector<AffinityTerm> podAffinity;
  std::vector<AffinityTerm> podAntiAffinity;
  std::vector<SpreadConstraint> spread;
  std::vector<HostPort> hostPorts;  ///< Of all containers that keep running.
  std::vector<PodVolume> volumes;
  std::string schedulerName;  ///< Empty for the default one.
  bool preempts = true;       ///< Its `preemptionPolicy` is not Never.

  std::string priorityClassName;
  std::optional<std::int32_t> priority;
  bool gated = false;  ///< It has scheduling gates.

  std::vector<std::string> localVolumes;  ///< Those whose data a move to another node would lose.
  std::vector<std::string> readinessGates;
  Duration terminationGracePeriod = std::chrono::seconds(30);

  /// What the pod takes of a node, as the API server defaults it and the scheduler adds it up.
  [[nodiscard]] ResourceList totalRequests() const;

  bool operator==(const PodSpec&) const = default;
};

using PodSpecPtr = std::shared_ptr<const PodSpec>;

enum class Phase : std::uint8_t { kPending, kRunning, kSucceeded, kFailed, kUnknown };

/// Stands for the claim that the scheduler makes where DRA devices serve an extended resource. No
/// PodClaim can have this name.
inline constexpr const char* kExtendedResourceClaim = "<extended resources>";

struct Pod : Object {
  Pod() : Object(Kind::kPod) {}

  PodSpecPtr spec;  ///< Never null.
  std::string nodeName;

  /// The containers' statuses are not held: they are written out to match the phase.
  Phase phase = Phase::kPending;
  std::vector<Condition> conditions;
  std::optional<Time> started;
  std::string nominatedNodeName;
  /// The ResourceClaims that were made for it, by PodClaim::name or under kExtendedResourceClaim.
  StringMap generatedClaims;

  [[nodiscard]] bool isBound() const { return !nodeName.empty(); }
  [[nodiscard]] bool isReady() const { return isTrue(conditions, "Ready"); }

  /// It has ended, and takes no room.
  [[nodiscard]] bool isFinished() const {
    return phase == Phase::kSucceeded || phase == Phase::kFailed;
  }

  /// Neither finished nor terminating: its controller counts it as a replica.
  [[nodiscard]] bool isActive() const { return !isFinished() && !meta.deleted; }

  /// A scheduler has tried it and found no node.
  [[nodiscard]] bool isUnschedulable() const;

  [[nodiscard]] bool isDaemonSetPod() const;

  /// It stands for a static pod of its node's kubelet.
  [[nodiscard]] bool isMirror() const;
  /// The ResourceClaim behind one of its entries. Its name is empty while that is yet to be made.
  [[nodiscard]] Key claimKeyOf(const PodClaim& claim) const;
  /// True if it names this ResourceClaim itself, as other pods may.
  [[nodiscard]] bool sharesClaim(std::string_view name) const;
  /// All ResourceClaims that it names so far, the one for extended resources included.
  [[nodiscard]] std::vector<Key> claimKeys() const;
};

using PodPtr = std::shared_ptr<const Pod>;

}  // namespace gpuscale::kube
