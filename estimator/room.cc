#include "estimator/room.h"

#include "estimator/devices/device_room.h"

namespace gpuscale::estimator {

bool Room::isServedByDevices(const Shape& shape, ResourceId resource) const {
  return devices_ && devices_->classServing(shape, resource) != nullptr;
}

Grants Room::takeDevices(const Shape& shape, std::int64_t count) {
  Grants grants;
  if (devices_ && mayUseDevices(shape)) devices_ = devices_->after(shape, count, grants);
  return grants;
}

std::int64_t Room::capacityWithDevices(const Shape& shape, std::int64_t most) const {
  if (!devices_ || !shape.missingClaim.empty()) return 0;
  for (const Request& request : shape.requests) {
    const std::int64_t free = free_[request.resource];
    if (request.amount <= free) {
      most = std::min(most, free / request.amount);
    } else if (!isServedByDevices(shape, request.resource)) {
      return 0;
    }
  }
  return devices_->capacityFor(shape, most);
}

}  // namespace gpuscale::estimator
