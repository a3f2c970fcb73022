#include "provider/groups/pricing.h"

#include <algorithm>

namespace gpuscale::provider {
namespace {

std::optional<double> dominantShare(const kube::ResourceList& requests,
                                    const kube::ResourceList& allocatable) {
  double largest = 0;
  for (const auto& [name, request] : requests) {
    if (request <= kube::Quantity()) continue;
    const std::int64_t available = kube::toAmount(name, kube::quantityOf(allocatable, name));
    if (available == 0) return std::nullopt;
    largest = std::max(largest, static_cast<double>(kube::toAmount(name, request)) /
                                    static_cast<double>(available));
  }
  return largest;
}

}  // namespace

std::optional<double> podPricePerHour(const NodeGroups& groups,
                                      const kube::ResourceList& requests) {
  std::optional<double> lowest;
  for (const NodeGroup& group : groups.groups) {
    const std::optional<double> share = dominantShare(requests, group.hardware.allocatable);
    if (!share || !group.pricePerHour) continue;
    const double price = *share * *group.pricePerHour;
    lowest = std::min(lowest.value_or(price), price);
  }
  return lowest;
}

}  // namespace gpuscale::provider
