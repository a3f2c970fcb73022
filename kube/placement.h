#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kube/selector.h"

// The parts of a pod's spec that tie its place to other pods, or to volumes.
namespace gpuscale::kube {

/// A required term of pod affinity or anti-affinity.
struct AffinityTerm {
  std::string topologyKey;
  std::optional<Selector> selector;  ///< With none, it matches no pod.
  /// With neither of these two, it is the pod's own.
  std::vector<std::string> namespaces;
  std::optional<Selector> namespaceSelector;
  /// Labels in which the other pods must agree with this one, or differ from it.
  std::vector<std::string> matchLabelKeys;
  std::vector<std::string> mismatchLabelKeys;

  bool operator==(const AffinityTerm&) const = default;
};

/// One with `whenUnsatisfiable: DoNotSchedule`.
struct SpreadConstraint {
  AffinityTerm pods;
  std::int64_t maxSkew = 1;
  std::int64_t minDomains = 1;
  /// Whether nodes that the pod could not go to for these reasons are left out of the domains.
  bool honoursAffinity = true;
  bool honoursTaints = false;

  bool operator==(const SpreadConstraint&) const = default;
};

struct HostPort {
  std::int64_t port = 0;
  std::string protocol;
  std::string ip;  ///< Empty for all of the node's.

  bool operator==(const HostPort&) const = default;
};

/// A volume that stands on a PersistentVolumeClaim.
struct PodVolume {
  enum class Source : std::uint8_t { kNamed, kEphemeral, kStatefulSet };

  std::string name;
  Source source = Source::kNamed;
  std::string claimName;  ///< Only for kNamed.
  std::optional<std::string>
      storageClass;  ///< Of the template of the other two. Empty is the default.

  [[nodiscard]] std::string claimOf(const std::string& podName) const {
    if (source == Source::kNamed) return claimName;
    return source == Source::kEphemeral ? podName + '-' + name : name + '-' + podName;
  }
  bool operator==(const PodVolume&) const = default;
};

}  // namespace gpuscale::kube
