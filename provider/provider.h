#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "kwok/class_installer.h"
#include "provider/instances/pool.h"
#include "provider/primer.h"

namespace gpuscale::provider {

struct ProviderOptions {
  kwok::KubeletMode kubelet = kwok::KubeletMode::kBuiltin;
  std::string ns = "kube-system";  ///< Where the groups' records are kept.
  bool primes = false;  ///< Shows cluster-autoscaler the devices of DRA groups: see Primer.
  gpu::NodeDevices::Uuids uuids = gpu::NodeDevices::Uuids::kShared;
  std::uint64_t seed = 1;  ///< Decides whom the faults hit that have a probability.
  Observer observer;
  /// Takes a node for an instance by its providerID, whatever its name, and leaves its hardware as
  /// it is. Only for the nodes of a dump, in a simulation.
  bool adopts = false;
  /// False leaves the groups' ConfigMaps empty, for a cluster that ends with this Provider.
  bool isDurable = true;
};

/// The fake cloud: a Pool for each node group of a file.
class Provider {
 public:
  Provider(kwok::Clock& clock, kwok::Cluster& cluster, NodeGroups groups,
           const ProviderOptions& options = {});

  /// Waits for the cluster's watches, and opens each pool. Resize none before `done`.
  void start(kwok::Done done);

  [[nodiscard]] const NodeGroups& groups() const { return groups_; }

  /// In the order of the file.
  std::deque<Pool>& pools() { return pools_; }

  /// Null if there is none.
  Pool* find(std::string_view name);

  /// The pool that wants this instance, or still has its Node. Otherwise null.
  Pool* ownerOf(std::string_view providerId);

  /// The groups that have nodes in the cluster, and are not in the file.
  [[nodiscard]] const std::set<std::string>& strayGroups() const { return strayGroups_; }

  /// Null if no group has DRA devices.
  Primer* primer() { return primer_ ? &*primer_ : nullptr; }

 private:
  void open(kube::Version version, const kwok::Done& done);
  /// Tells the pool of `about`, if it has one. `current` is null if the node is gone.
  void tellPool(const kube::Node& about, const kube::NodePtr& current);

  kwok::Cluster* cluster_;
  NodeGroups groups_;
  ProviderOptions options_;
  // These three exist only if a group has DRA devices, so that no other needs their permissions.
  std::optional<kwok::SlicePublisher> slices_;
  std::optional<kwok::ClassInstaller> classes_;
  std::optional<Primer> primer_;
  std::deque<Pool> pools_;
  std::map<std::string_view, Pool*> byName_;
  std::set<std::string> strayGroups_;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::provider
