#pragma once

#include <string>

#include "estimator/devices/device_room.h"

namespace gpuscale::estimator {

/// Why a pod of `shape` would not get its devices in `room`, which is null for a node that has
/// none. Empty if it would.
std::string whyNoDevices(const DeviceRoom* room, const Shape& shape);

}  // namespace gpuscale::estimator
