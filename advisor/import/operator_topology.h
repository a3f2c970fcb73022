#pragma once

#include <string>
#include <vector>

#include "advisor/import/sources.h"

// The files of fake-gpu-operator.
namespace gpuscale::advisor {

/// True for its topology in any format, and for its chart's values.
bool isTopology(const Field& field);

/// True for the topology of one node.
bool isNodeTopology(const Field& field);

/// The node whose topology is in the ConfigMap of this name.
std::string nodeOfTopologyMap(std::string name);

/// A group for each pool, and for each node whose own topology is like no pool. Throws InputError.
std::vector<Proposal> operatorGroups(const Sources& sources);

}  // namespace gpuscale::advisor
