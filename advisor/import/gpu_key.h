#pragma once

#include <string>

#include "advisor/import/machine.h"
#include "provider/groups/node_groups.h"

namespace gpuscale::advisor {

/// A group's `gpu`, and what a node has from that and from the defaults alone.
struct GpuKey {
  Value value;  ///< Null if none would do.
  provider::NodeGroup implied;
};

/// The `gpu` that gives `machine` its very GPU resources and devices, and no label that it lacks.
/// Each candidate is put to the reader of node groups, so the two can't disagree.
GpuKey findGpuKey(const Machine& machine, const std::string& gpuLabel);

}  // namespace gpuscale::advisor
