#pragma once

#include <vector>

#include "estimator/stock/expander.h"

namespace gpuscale::estimator {

/// The chain that --expander names, followed by cluster-autoscaler's way of breaking a tie.
std::vector<Expander> stockExpanders(const StockOptions& options);

}  // namespace gpuscale::estimator
