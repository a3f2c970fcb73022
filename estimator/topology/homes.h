#pragma once

#include <map>
#include <optional>

#include "estimator/snapshot.h"

namespace gpuscale::estimator {

/// The node that each shared claim is in use on, in a plan that is not put into a Snapshot.
class Homes {
 public:
  /// The one node that pods of `shape` can go to, if they are held to one.
  [[nodiscard]] std::optional<std::size_t> of(const Shape& shape) const {
    std::optional<std::size_t> home;
    for (const ClaimNeed& need : shape.claims) {
      const auto found = need.shared ? nodes_.find(*need.shared) : nodes_.end();
      if (found == nodes_.end()) continue;
      home = home.value_or(found->second) == found->second ? found->second : Snapshot::kNowhere;
    }
    return home;
  }

  void settle(const Shape& shape, std::size_t node) {
    for (const ClaimNeed& need : shape.claims) {
      if (need.shared) nodes_[*need.shared] = node;
    }
  }

 private:
  std::map<kube::Key, std::size_t> nodes_;
};

}  // namespace gpuscale::estimator
