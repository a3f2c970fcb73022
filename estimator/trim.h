#pragma once

#include "estimator/plan.h"

// How a plan that was made pod by pod is cut down to whole gangs.
namespace gpuscale::estimator {

/// For each demand.
std::vector<std::int64_t> placedBy(const Plan& plan);

Seating seatingOf(const Errand& errand, const Plan& plan);

/// Takes out the pods of gangs that can't start, and those that needed them as neighbours. The
/// nodes stay. False if there were none.
bool dropBrokenGangs(Snapshot& cluster, const Errand& errand, Plan& plan);

/// Gives up the new nodes that have no pod, and says anew why pods are left. Drops the price.
void dropEmptyNodes(Snapshot& cluster, const Errand& errand, Plan& plan);

}  // namespace gpuscale::estimator
