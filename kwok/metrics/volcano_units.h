#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "gpu/cards.h"
#include "gpu/volcano.h"
#include "kwok/metrics/unit.h"

namespace gpuscale::kwok {

/// The cards of one node that Volcano shares out, and who holds how much of each.
///
/// A pod is on the cards that Volcano's scheduler has noted on it. One that another scheduler has
/// bound gets the emptiest, and keeps them for as long as it lasts.
class VolcanoUnits {
 public:
  /// `pods` are all that are on the node, in the order in which they may choose. `known` is as for
  /// pluginUnitsOf.
  std::vector<Unit> read(const kube::Node& node, const gpu::SharedCards& shared,
                         std::span<const kube::PodPtr> pods, const gpu::Cards* known);

 private:
  std::map<std::string, gpu::CardIndices> chosen_;  // By the pod's uid.
};

}  // namespace gpuscale::kwok
