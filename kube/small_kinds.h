#pragma once

#include <cstdint>
#include <string>

#include "kube/object.h"

/// The kinds that are data alone.
namespace gpuscale::kube {

struct ConfigMap : Object {
  ConfigMap() : Object(Kind::kConfigMap) {}

  StringMap data;
};

/// The name of the ConfigMap that cluster-autoscaler's priority expander reads.
inline constexpr const char* kPriorityExpanderMap = "cluster-autoscaler-priority-expander";

struct Event : Object {
  Event() : Object(Kind::kEvent) {}

  OwnerReference about;
  std::string aboutNamespace;
  std::string type;  ///< Normal or Warning.
  std::string reason;
  std::string message;
  std::string component;
  Time happened;
};

struct Lease : Object {
  Lease() : Object(Kind::kLease) {}

  std::string holder;
  std::int64_t durationSeconds = 0;
  Time renewed;
};

struct PriorityClass : Object {
  PriorityClass() : Object(Kind::kPriorityClass) {}

  std::int32_t value = 0;
  bool globalDefault = false;
  bool preempts = true;  ///< Its `preemptionPolicy` is not Never.
};

}  // namespace gpuscale::kube
