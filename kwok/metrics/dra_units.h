#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "kube/devices/claim.h"
#include "kwok/metrics/unit.h"

namespace gpuscale::kwok {

/// Null if there is no such claim.
using ClaimFinder = std::function<kube::ClaimPtr(const kube::Key&)>;

/// The cards and instances in a node's slices, held by those of its `pods` whose claims have them.
/// Under dynamic MIG an instance exists only while it is held, and a card with none is whole.
std::vector<Unit> draUnitsOf(const std::string& nodeName, std::span<const kube::SlicePtr> slices,
                             std::span<const kube::PodPtr> pods, const ClaimFinder& findClaim);

}  // namespace gpuscale::kwok
