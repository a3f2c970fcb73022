#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "provider/instances/pool.h"

namespace gpuscale::provider {

struct ProviderOptions {
  kwok::KubeletMode kubelet = kwok::KubeletMode::kBuiltin;
  std::string ns = "kube-system";  ///< Where the groups' records are kept.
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

 private:
  void tell(const kube::Node& about, const kube::NodePtr& now);

  kwok::Cluster* cluster_;
  NodeGroups groups_;
  std::deque<Pool> pools_;
  std::map<std::string_view, Pool*> byName_;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::provider
