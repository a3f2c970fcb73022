#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/time.h"

namespace gpuscale::kube {

inline constexpr const char* kNoSchedule = "NoSchedule";
inline constexpr const char* kPreferNoSchedule = "PreferNoSchedule";
inline constexpr const char* kNoExecute = "NoExecute";

struct Taint {
  std::string key;
  std::string value;
  std::string effect;
  std::optional<Time> added;

  /// "key=value:Effect".
  [[nodiscard]] std::string toString() const;

  bool operator==(const Taint&) const = default;
};

struct Toleration {
  std::string key;        ///< Empty matches every key.
  bool anyValue = false;  ///< The operator is Exists, not Equal.
  std::string value;
  std::string effect;  ///< Empty matches every effect.

  bool operator==(const Toleration&) const = default;
};

bool tolerates(std::span<const Toleration> tolerations, const Taint& taint);

/// The first taint that keeps a pod with these tolerations off a node, or null.
const Taint* firstRepelling(std::span<const Taint> taints, std::span<const Toleration> tolerations);

}  // namespace gpuscale::kube
