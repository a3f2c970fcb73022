#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "estimator/devices/matcher.h"

namespace gpuscale::estimator {

/// One device for one request.
struct Pick {
  std::size_t claim = 0;
  const MatchedAlternative* alternative = nullptr;
  const Candidate* candidate = nullptr;
};

struct SearchResult {
  enum class Outcome : std::uint8_t { kFound, kNoFit, kError, kGaveUp };

  Outcome outcome = Outcome::kNoFit;
  std::vector<Pick> picks;  ///< If it was found.
  std::string error;
  std::size_t claimAtFault = 0;
};

/// A search gives up after trying this many devices. kube-scheduler gives up after ten seconds.
inline constexpr std::int64_t kMaxSearchSteps = 2'000'000;

/// kube-scheduler's allocator: finds devices for all of one pod's claims on one node, and adds them
/// to `use`. If it finds none, `use` stays as it was.
///
/// The search is depth-first with full backtracking, over claims, requests, alternatives and
/// devices in their order, and the first answer wins. It skips only branches that can hold no
/// answer, so it finds what the scheduler finds.
SearchResult allocate(const Inventory& inventory, std::span<const MatchedClaim* const> claims,
                      DeviceUse& use);

}  // namespace gpuscale::estimator
