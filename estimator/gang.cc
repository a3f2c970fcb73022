#include "estimator/gang.h"

#include <algorithm>
#include <numeric>

namespace gpuscale::estimator {
namespace {

Seating seatInOrder(std::span<const Gang> gangs, std::span<const std::size_t> order,
                    std::span<const std::int64_t> pods, std::span<const std::int64_t> places) {
  Seating seating{std::vector<bool>(gangs.size()), {pods.begin(), pods.end()}};
  std::vector<std::int64_t> free(places.begin(), places.end());
  for (const std::size_t i : order) {
    const bool fits = std::ranges::all_of(
        gangs[i].parts, [&](const Gang::Part& part) { return part.needed <= free[part.demand]; });
    seating.isSeated[i] = fits;
    for (const Gang::Part& part : gangs[i].parts) {
      if (fits) {
        free[part.demand] -= part.needed;
      } else {
        seating.pods[part.demand] -= part.needed + part.optional;
      }
    }
  }
  for (std::size_t i = 0; i < pods.size(); ++i)
    seating.pods[i] = std::min(seating.pods[i], places[i]);
  return seating;
}

}  // namespace

std::int64_t Gang::needed() const {
  std::int64_t sum = 0;
  for (const Part& part : parts) sum += part.needed;
  return sum;
}

Seating seat(std::span<const Gang> gangs, std::span<const std::int64_t> pods,
             std::span<const std::int64_t> places) {
  std::vector<std::size_t> order(gangs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return -gangs[i].needed(); });
  const Seating largestFirst = seatInOrder(gangs, order, pods, places);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return gangs[i].needed(); });
  const Seating smallestFirst = seatInOrder(gangs, order, pods, places);
  const auto total = [](const Seating& one) {
    return std::reduce(one.pods.begin(), one.pods.end());
  };
  return total(smallestFirst) > total(largestFirst) ? smallestFirst : largestFirst;
}

}  // namespace gpuscale::estimator
