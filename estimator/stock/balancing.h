#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "estimator/offer.h"
#include "estimator/stock/options.h"

namespace gpuscale::estimator {

/// The groups that would share a scale-up with one group.
struct Peers {
  std::vector<std::size_t> offers;  ///< That group itself comes first.
  Reasons unlike;                   ///< Why each other group that could grow is not among them.
};

/// A peer can grow, has similar nodes, and fits every demand that `offers[leader]` fits. Taints and
/// DRA devices are not compared. With balancing off, or for a zero-or-max group, there is none.
Peers findPeers(std::size_t leader, std::span<const Offer> offers, std::span<const Demand> demands,
                const Limits& limits, const Balancing& balancing);

/// Gives `nodes` out one at a time, each to the smallest of `peers` that is below its maxSize. The
/// whole is capped as if all were like the first, and each part by what its own nodes take.
std::vector<Purchase> balance(std::int64_t nodes, std::span<const std::size_t> peers,
                              std::span<const Offer> offers, Limits limits);

}  // namespace gpuscale::estimator
