#pragma once

#include <cstdint>
#include <string_view>

namespace gpuscale::estimator {

/// Whose judgement to follow.
enum class Policy : std::uint8_t {
  kStock,  ///< cluster-autoscaler's, flaws included.
  kBest,   ///< gpuscale's own.
};

constexpr std::string_view nameOf(Policy policy) {
  return policy == Policy::kStock ? "stock" : "best";
}

/// `name` is "stock" or "best".
constexpr Policy policyNamed(std::string_view name) {
  return name == nameOf(Policy::kStock) ? Policy::kStock : Policy::kBest;
}

}  // namespace gpuscale::estimator
