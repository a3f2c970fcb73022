#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gpuscale::kube {

/// A release of Kubernetes or of cluster-autoscaler: 1.<minor>.
struct Version {
  std::int64_t minor = 36;

  /// "1.36", "v1.36.2" or "v1.36.2-gke.100".
  static std::optional<Version> parse(std::string_view text);

  [[nodiscard]] std::string toString() const { return "1." + std::to_string(minor); }
};

}  // namespace gpuscale::kube
