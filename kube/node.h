#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kube/object.h"
#include "kube/resources.h"
#include "kube/taint.h"

namespace gpuscale::kube {

inline constexpr const char* kHostnameLabel = "kubernetes.io/hostname";
inline constexpr const char* kOsLabel = "kubernetes.io/os";
inline constexpr const char* kArchLabel = "kubernetes.io/arch";
inline constexpr const char* kZoneLabel = "topology.kubernetes.io/zone";

inline constexpr const char* kNotReadyTaint = "node.kubernetes.io/not-ready";
inline constexpr const char* kUnreachableTaint = "node.kubernetes.io/unreachable";
inline constexpr const char* kUnschedulableTaint = "node.kubernetes.io/unschedulable";

/// cluster-autoscaler's marks on a node that it is removing, and on one that it may remove soon.
inline constexpr const char* kToBeDeletedTaint = "ToBeDeletedByClusterAutoscaler";
inline constexpr const char* kDeletionCandidateTaint = "DeletionCandidateOfClusterAutoscaler";

struct Node : Object {
  Node() : Object(Kind::kNode) {}

  std::string providerId;
  bool unschedulable = false;  ///< Cordoned.
  std::vector<Taint> taints;

  ResourceList capacity;
  ResourceList allocatable;
  std::string phase;
  std::vector<Condition> conditions;
  std::string kubeletVersion;
  std::string operatingSystem;
  std::string architecture;

  [[nodiscard]] bool isReady() const { return isTrue(conditions, "Ready"); }
  [[nodiscard]] bool hasTaint(std::string_view key) const;
  void removeTaint(std::string_view key);

  /// Gives it the conditions that a healthy kubelet reports.
  void markHealthy(Time now);
};

using NodePtr = std::shared_ptr<const Node>;

}  // namespace gpuscale::kube
