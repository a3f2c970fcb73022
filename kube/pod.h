#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kube/object.h"
#include "kube/resources.h"
#include "kube/selector.h"
#include "kube/taint.h"

namespace gpuscale::kube {

struct ResourceRequirements {
  ResourceList requests;
  ResourceList limits;

  bool operator==(const ResourceRequirements&) const = default;
};

struct Container {
  std::string name;
  std::string image;
  ResourceRequirements resources;
  bool isSidecar = false;  ///< An init container that keeps running.

  bool operator==(const Container&) const = default;
};

struct PreferredTerm {
  std::int64_t weight = 1;
  NodeSelectorTerm term;

  bool operator==(const PreferredTerm&) const = default;
};

/// All of a pod's spec but its nodeName, so that the pods of one template can share it.
struct PodSpec {
  std::vector<Container> containers;
  std::vector<Container> initContainers;
  ResourceRequirements resources;  ///< At the pod's level.
  ResourceList overhead;

  Selector nodeSelector;
  std::vector<NodeSelectorTerm> requiredAffinity;  ///< Any one must match. Empty asks nothing.
  std::vector<PreferredTerm> preferredAffinity;
  std::vector<Toleration> tolerations;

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

struct Pod : Object {
  Pod() : Object(Kind::kPod) {}

  PodSpecPtr spec;  ///< Never null.
  std::string nodeName;

  /// The containers' statuses are not held: they are written out to match the phase.
  Phase phase = Phase::kPending;
  std::vector<Condition> conditions;
  std::optional<Time> started;
  std::string nominatedNodeName;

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
};

using PodPtr = std::shared_ptr<const Pod>;

}  // namespace gpuscale::kube
