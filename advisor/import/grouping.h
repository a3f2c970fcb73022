#pragma once

#include <vector>

#include "advisor/import/proposal.h"

namespace gpuscale::advisor {

/// One group for each set of similar nodes, in the order in which their `match`es must be tried.
/// The order of `machines` plays no part, except that of two with one name the last counts.
std::vector<Proposal> groupNodes(std::vector<Machine> machines, Warnings& warnings);

}  // namespace gpuscale::advisor
