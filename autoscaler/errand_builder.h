#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "autoscaler/gangs.h"
#include "base/warnings.h"
#include "estimator/plan.h"

namespace gpuscale::autoscaler {

/// Sorts pods that wait into the demands and the gangs of an Errand.
class ErrandBuilder {
 public:
  /// Returns the place of their demand.
  std::size_t add(const estimator::Demand& pods, const std::optional<Role>& role);

  /// Sets the errand's demands and gangs. The pods of a short-handed gang are left out.
  GangBook::Muster finish(const GangBook& book, estimator::Errand& errand) &&;

 private:
  std::vector<estimator::Demand> demands_;
  std::map<std::uint64_t, std::size_t> placeOfShape_;
  std::vector<GangBook::Members> members_;
};

/// Warns if some groups have a price, and `best` can't go by it as others have none.
void warnOfUnpriced(const estimator::Errand& errand, Warnings& warnings);

}  // namespace gpuscale::autoscaler
