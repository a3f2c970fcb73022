#include "autoscaler/zero_or_max.h"

#include <fmt/format.h>

namespace gpuscale::autoscaler {

std::optional<utilization::Blocker> checkZeroOrMax(const provider::NodeGroup& group,
                                                   std::int64_t size, std::int64_t removable,
                                                   estimator::Policy policy) {
  if (!isZeroOrMax(group)) return std::nullopt;
  if (policy == estimator::Policy::kStock && size > 1) {
    return utilization::Blocker{
        "AtomicScaleDownFailed", group.name,
        fmt::format("it is zero-or-max, and over externalgrpc cluster-autoscaler takes each of its "
                    "{} nodes for one of a different group, so it never finds them all removable",
                    size)};
  }
  if (removable >= size) return std::nullopt;
  return utilization::Blocker{
      "AtomicScaleDownFailed", group.name,
      fmt::format("it is zero-or-max, and only {} of its {} nodes can go", removable, size)};
}

}  // namespace gpuscale::autoscaler
