#include "estimator/room.h"

#include "estimator/cards/card_room.h"
#include "estimator/devices/device_room.h"

namespace gpuscale::estimator {

bool Room::isServedByDevices(const Shape& shape, ResourceId resource) const {
  return devices_ && devices_->classServing(shape, resource) != nullptr;
}

Grants Room::takeDevices(const Shape& shape, std::int64_t count,
                         std::span<const std::uint32_t> cards) {
  Grants grants;
  if (devices_ && mayUseDevices(shape)) devices_ = devices_->after(shape, count, grants);
  if (!cards_ || !shape.cards || !cards_->serves(*shape.cards)) return grants;

  const auto next = std::make_shared<CardRoom>(*cards_);
  gpu::CardIndices taken(cards.begin(), cards.end());
  next->takeExactly(*shape.cards, taken);
  for (std::int64_t pod = 0; pod < count; ++pod) {
    if (cards.empty()) taken = next->take(*shape.cards).value_or(gpu::CardIndices());
    for (const std::uint32_t card : taken) grants.push_back({pod, card});
  }
  std::ranges::stable_sort(grants, {}, &Grant::pod);
  cards_ = next;
  return grants;
}

std::int64_t Room::capacityWithDevices(const Shape& shape, std::int64_t most) const {
  if ((shape.hasClaims && !devices_) || !shape.missingClaim.empty()) return 0;
  for (const Request& request : shape.requests) {
    const std::int64_t free = free_[request.resource];
    if (request.amount <= free) {
      most = std::min(most, free / request.amount);
    } else if (!isServedByDevices(shape, request.resource)) {
      return 0;
    }
  }
  if (cards_ && shape.cards && cards_->serves(*shape.cards))
    most = cards_->capacityFor(*shape.cards, most);
  return devices_ && most > 0 ? devices_->capacityFor(shape, most) : most;
}

}  // namespace gpuscale::estimator
