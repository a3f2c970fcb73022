#include "estimator/offer.h"

#include <algorithm>

#include <fmt/format.h>

#include "estimator/filters.h"

namespace gpuscale::estimator {
namespace {

std::int64_t nodesWithin(const Quota& quota, std::int64_t use) {
  return use > 0 ? std::max<std::int64_t>(quota.left, 0) / use : kNoLimit;
}

}  // namespace

bool Offer::takes(const Shape& shape) const {
  return capacityOf(fresh, shape, 1) > 0;
}

std::int64_t roomInCluster(const Offer& offer, const Limits& limits) {
  std::int64_t room = std::max<std::int64_t>(limits.nodesInCluster, 0);
  for (std::size_t i = 0; i < limits.quotas.size(); ++i) {
    room = std::min(room, nodesWithin(limits.quotas[i], offer.quotaUse.at(i)));
  }
  return room;
}

std::int64_t roomFor(const Offer& offer, const Limits& limits) {
  const std::int64_t inGroup = offer.maxSize - offer.size;
  if (inGroup <= 0 || !offer.unavailable.empty()) return 0;
  const std::int64_t room = std::min(inGroup, roomInCluster(offer, limits));
  return offer.zeroOrMax && room < inGroup ? 0 : room;
}

std::string whyClosed(const Offer& offer, const Limits& limits) {
  if (offer.size >= offer.maxSize) return fmt::format("at its maxSize of {}", offer.maxSize);
  if (limits.nodesInCluster <= 0) return "the cluster is at --max-nodes-total";
  const std::int64_t fewest = offer.zeroOrMax ? offer.maxSize - offer.size : 1;
  const std::string preface =
      fewest > 1 ? fmt::format("it is zero-or-max, and needs {} nodes at once; ", fewest) : "";
  if (limits.nodesInCluster < fewest) {
    return fmt::format("{}--max-nodes-total leaves {}", preface, limits.nodesInCluster);
  }
  for (std::size_t i = 0; i < limits.quotas.size(); ++i) {
    const Quota& quota = limits.quotas[i];
    const std::int64_t use = offer.quotaUse.at(i);
    if (nodesWithin(quota, use) >= fewest) continue;
    return fmt::format("{}{} leaves {}, and a node takes {}", preface, quota.name,
                       kube::formatAmount(quota.resource, std::max<std::int64_t>(quota.left, 0)),
                       kube::formatAmount(quota.resource, use));
  }
  return offer.unavailable;
}

void spend(Limits& limits, const Offer& offer, std::int64_t nodes) {
  limits.nodesInCluster -= nodes;
  for (std::size_t i = 0; i < limits.quotas.size(); ++i) {
    limits.quotas[i].left -= offer.quotaUse.at(i) * nodes;
  }
}

std::string describe(const Reasons& reasons) {
  std::string text;
  for (const auto& [group, reason] : reasons) {
    text += fmt::format("{}{}: {}", text.empty() ? "" : " | ", group, reason);
  }
  return text;
}

}  // namespace gpuscale::estimator
