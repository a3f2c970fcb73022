#pragma once

#include <compare>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "kwok/metrics/unit.h"

namespace gpuscale::kwok {

/// Which of one node's units each container holds. A real kubelet chooses that and writes it
/// nowhere in the API, so it is chosen here, and remembered for as long as the pod lasts.
class Seating {
 public:
  /// Fills in the units' holders. `pods` are all that are on the node, in the order in which they
  /// may choose. A pod for which nothing is free goes without until something is.
  void seat(std::span<const kube::PodPtr> pods, std::vector<Unit>& units);

 private:
  struct Ticket {
    std::string podUid;
    std::string container;
    std::string resource;

    std::strong_ordering operator<=>(const Ticket&) const = default;
  };

  std::map<Ticket, std::vector<std::size_t>> seats_;  // Indices among the units of the resource.
};

}  // namespace gpuscale::kwok
