#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"
#include "estimator/offer.h"

namespace gpuscale::estimator {

enum class Prefer : std::uint8_t { kLowest, kHighest };

/// Keeps the rivals with the best `score`, in their order, and tells `outbid` why each other lost.
/// `measure` names the score there. An infinite score stands for an unknown one.
template <typename Rival, typename Score, typename Name>
void keepBest(std::vector<Rival>& rivals, Prefer prefer, std::string_view measure,
              const Score& score, const Name& nameOf, Reasons& outbid) {
  if (rivals.empty()) return;
  std::vector<double> scores(rivals.size());
  std::ranges::transform(rivals, scores.begin(), score);
  const auto best = prefer == Prefer::kLowest ? std::ranges::min_element(scores)
                                              : std::ranges::max_element(scores);
  const std::string winner = std::invoke(nameOf, rivals[best - scores.begin()]);
  std::vector<Rival> kept;
  for (std::size_t i = 0; i < rivals.size(); ++i) {
    if (scores[i] == *best) {
      kept.push_back(std::move(rivals[i]));
      continue;
    }
    outbid.emplace_back(std::invoke(nameOf, rivals[i]),
                        fmt::format("{} would be {}, against {} for {}", measure,
                                    std::isinf(scores[i]) ? "unknown" : formatNumber(scores[i], 3),
                                    formatNumber(*best, 3), winner));
  }
  rivals = std::move(kept);
}

}  // namespace gpuscale::estimator
