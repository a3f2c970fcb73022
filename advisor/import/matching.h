#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "advisor/import/kinship.h"

namespace gpuscale::advisor {

struct Match {
  std::size_t kin = 0;
  Labels labels;  ///< Empty if any would also claim the nodes of another group.
};

/// A few labels for each of `kins`, in such an order that the first match which a node meets is
/// that of its own. Kins of different sizes may have the same, as resources then decide.
std::vector<Match> findMatches(std::span<const Kin> kins);

}  // namespace gpuscale::advisor
