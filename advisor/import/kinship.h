#pragma once

#include <span>
#include <vector>

#include "advisor/import/machine.h"

namespace gpuscale::advisor {

using Members = std::vector<const Machine*>;

/// The nodes of one group.
struct Kin {
  Members alike;    ///< Never empty.
  Members gpuless;  ///< Of the same pool and size, but their GPUs have not come up.

  [[nodiscard]] Members all() const;
};

/// Sorts nodes by kind. They are alike if they agree in their pool, taints, devices, resources and
/// labels, but for small differences in memory and disk, and for labels that come with a zone or
/// with the software. Within a pool, people's own labels may differ too.
std::vector<Kin> findKin(std::span<const Machine> machines);

/// True if their allocatable resources are equal, but for small differences in memory and disk.
bool areOfOneSize(const Machine& a, const Machine& b);

/// The labels that all of `members` have, with one value.
Labels commonLabels(const Members& members);

}  // namespace gpuscale::advisor
