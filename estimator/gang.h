#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace gpuscale::estimator {

/// Pods that start together or not at all. They are among the pods of the demands that they name.
struct Gang {
  struct Part {
    std::size_t demand = 0;
    std::int64_t needed = 0;
    std::int64_t optional = 0;  ///< These run only beside the needed ones of all parts.

    auto operator<=>(const Part&) const = default;
  };

  std::vector<Part> parts;  ///< No two are of one demand.

  [[nodiscard]] std::int64_t needed() const;
};

/// Who gets the places that there are.
struct Seating {
  std::vector<bool> isSeated;      ///< For each gang.
  std::vector<std::int64_t> pods;  ///< For each demand, those that can run.
};

/// Shares out `places` among whole gangs and the pods of no gang, so that many pods run. `pods` and
/// `places` have a number for each demand.
Seating seat(std::span<const Gang> gangs, std::span<const std::int64_t> pods,
             std::span<const std::int64_t> places);

}  // namespace gpuscale::estimator
