#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "estimator/topology/ties.h"
#include "kube/pod.h"
#include "kube/storage.h"

namespace gpuscale::estimator {

/// A cluster's PersistentVolumes, their claims and their classes, whose events may come in any
/// order.
class VolumeBook {
 public:
  struct Needs {
    std::vector<VolumeNeed> volumes;
    /// Zonal claims that are not bound yet, and that other pods may use too. The first pod to land
    /// decides their zone.
    std::vector<std::string> shared;
    std::vector<std::string> unknown;  ///< The objects that are named, and not there.
  };

  void update(const kube::ObjectPtr& before, const kube::ObjectPtr& after);

  /// A bound claim holds its pod to its volume's nodes, and any other to its class's topologies.
  [[nodiscard]] Needs needsOf(const kube::Pod& pod) const;

  /// Rises with each update.
  [[nodiscard]] std::uint64_t version() const { return version_; }

 private:
  [[nodiscard]] std::vector<kube::NodeSelectorTerm> topologiesOf(
      const std::optional<std::string>& className, Needs& needs) const;

  std::map<kube::Key, std::shared_ptr<const kube::PersistentVolumeClaim>> claims_;
  std::map<kube::Key, std::shared_ptr<const kube::PersistentVolume>> volumes_;
  std::map<kube::Key, std::shared_ptr<const kube::StorageClass>> classes_;
  std::map<kube::Key, std::string> keptFor_;  // The volumes that name a claim, by that claim.
  std::uint64_t version_ = 0;
};

}  // namespace gpuscale::estimator
