#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "kube/object.h"
#include "provider/faults/fault.h"

namespace gpuscale::provider {

/// A fault has hit, or has been switched.
struct Strike {
  std::string group;
  FaultKind kind;
  std::int64_t count = 1;  ///< Of instances, or of calls. 0 for a switch.
  std::string message;
  kube::ObjectPtr about;  ///< The Node, or else the group's ConfigMap. May be null.
};

/// "a100: fault stockout: 2 of 3 new instances can't be had".
inline std::string describe(const Strike& strike) {
  return strike.group + ": fault " + std::string(nameOf(strike.kind)) + ": " + strike.message;
}

/// Hears what becomes of the groups. Either may be empty.
struct Observer {
  std::function<void(const Strike&)> onStrike;
  /// From the request until the node has all its devices.
  std::function<void(const std::string& group, Duration took)> onBoot;
};

}  // namespace gpuscale::provider
