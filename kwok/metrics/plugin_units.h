#pragma once

#include <vector>

#include "gpu/cards.h"
#include "kube/node.h"
#include "kwok/metrics/unit.h"

namespace gpuscale::kwok {

/// The cards and instances behind the extended resources `offered` of a node, with no holders yet.
/// They are read from its feature labels. `known`, if not null, tells what labels can't: the exact
/// product, and how many cards there are under the MIG strategy single.
std::vector<Unit> pluginUnitsOf(const kube::Node& node, const kube::ResourceList& offered,
                                const gpu::Cards* known);

}  // namespace gpuscale::kwok
