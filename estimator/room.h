#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <span>

#include "estimator/devices/grant.h"
#include "estimator/shape.h"

namespace gpuscale::estimator {

class CardRoom;
class DeviceRoom;
using CardRoomPtr = std::shared_ptr<const CardRoom>;
using DeviceRoomPtr = std::shared_ptr<const DeviceRoom>;

inline constexpr std::int64_t kNoLimit = std::numeric_limits<std::int64_t>::max();

/// What is free on one node: its resources, its DRA devices, and Volcano's cards. Every packer, the
/// scheduler and the drain simulation ask this one class.
class Room {
 public:
  Room() = default;
  explicit Room(Amounts free, DeviceRoomPtr devices = nullptr, CardRoomPtr cards = nullptr)
      : free_(std::move(free)), devices_(std::move(devices)), cards_(std::move(cards)) {}

  /// Negative where a node is overcommitted, and where devices stand for a resource.
  [[nodiscard]] std::int64_t free(ResourceId resource) const { return free_[resource]; }
  /// Null for a node with no slices.
  [[nodiscard]] const DeviceRoomPtr& devices() const { return devices_; }
  void setDevices(DeviceRoomPtr devices) { devices_ = std::move(devices); }

  /// Null for a node whose cards Volcano does not share out.
  [[nodiscard]] const CardRoomPtr& cards() const { return cards_; }
  void setCards(CardRoomPtr cards) { cards_ = std::move(cards); }

  [[nodiscard]] bool fits(const Shape& shape) const {
    if (mayUseDevices(shape)) return capacityWithDevices(shape, 1) > 0;
    return std::ranges::all_of(shape.requests, [&](const Request& request) {
      return request.amount <= free_[request.resource];
    });
  }

  /// How many pods of `shape` fit, up to `most`.
  [[nodiscard]] std::int64_t capacityFor(const Shape& shape, std::int64_t most = kNoLimit) const {
    if (mayUseDevices(shape)) return capacityWithDevices(shape, most);
    if (!fits(shape)) return 0;  // The common answer, and it needs no division.
    for (const Request& request : shape.requests) {
      most = std::min(most, free_[request.resource] / request.amount);
    }
    return most;
  }

  /// True if DRA devices stand for this resource of `shape` here.
  [[nodiscard]] bool isServedByDevices(const Shape& shape, ResourceId resource) const;

  /// Takes the resources of `count` pods, whether or not they fit, but no devices: those of a bound
  /// pod are held by its claims. A negative count gives them back.
  void charge(const Shape& shape, std::int64_t count) {
    for (const Request& request : shape.requests)
      free_.add(request.resource, request.amount, -count);
  }

  /// Takes devices and cards for as many of `count` pods as can have them. A single pod can be told
  /// which `cards` to take; otherwise it gets the fullest that have room.
  Grants takeDevices(const Shape& shape, std::int64_t count,
                     std::span<const std::uint32_t> cards = {});

  Grants take(const Shape& shape, std::int64_t count) {
    charge(shape, count);
    return mayUseDevices(shape) ? takeDevices(shape, count) : Grants();
  }

 private:
  [[nodiscard]] bool mayUseDevices(const Shape& shape) const {
    return shape.hasClaims || (cards_ && shape.cards) || (devices_ && !shape.extended.empty());
  }
  [[nodiscard]] std::int64_t capacityWithDevices(const Shape& shape, std::int64_t most) const;

  Amounts free_;
  DeviceRoomPtr devices_;
  CardRoomPtr cards_;
};

}  // namespace gpuscale::estimator
