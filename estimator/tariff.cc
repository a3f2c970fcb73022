#include "estimator/tariff.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace gpuscale::estimator {

std::strong_ordering compareByPriority(std::span<const Demand> demands,
                                       std::span<const std::int64_t> a,
                                       std::span<const std::int64_t> b) {
  std::map<std::int32_t, std::int64_t, std::greater<>> lead;
  for (std::size_t i = 0; i < demands.size(); ++i) {
    if (a[i] != b[i]) lead[demands[i].shape->priority] += a[i] - b[i];
  }
  for (const auto& [priority, pods] : lead) {
    if (pods != 0) return pods <=> 0;
  }
  return std::strong_ordering::equal;
}

Tariff::Tariff(std::span<const Offer> offers, std::span<const Demand> demands, const Limits& limits)
    : offers_(offers) {
  double highestPrice = 0;
  double mostCards = 0;
  for (std::size_t i = 0; i < offers.size(); ++i) {
    const Offer& offer = offers[i];
    const auto fits = [&](const Demand& pods) {
      return pods.count > 0 && offer.takes(*pods.shape);
    };
    if (roomFor(offer, limits) == 0 || std::ranges::none_of(demands, fits)) continue;
    if (!offer.pricePerHour) unpriced_.push_back(i);
    highestPrice = std::max(highestPrice, offer.pricePerHour.value_or(0));
    mostCards = std::max(mostCards, static_cast<double>(offer.cards));
  }
  const auto shareOf = [](double part, double whole) { return whole > 0 ? part / whole : 0; };
  const bool goesByPrice = unpriced_.empty() && highestPrice > 0;
  for (const Offer& offer : offers) {
    const double price = shareOf(offer.pricePerHour.value_or(highestPrice), highestPrice);
    const double cards = shareOf(static_cast<double>(offer.cards), mostCards);
    const double node = mostCards > 0 ? 1e-3 : 1;
    costs_.push_back(goesByPrice ? price + (1e-5 * cards) + 1e-6
                                 : cards + (node * (1 + (1e-3 * price))));
  }
}

bool Tariff::isCheaper(std::span<const std::int64_t> nodes,
                       std::span<const std::int64_t> than) const {
  double price = 0;
  double scale = 0;
  std::int64_t cards = 0;
  std::int64_t count = 0;
  for (std::size_t i = 0; i < offers_.size(); ++i) {
    const std::int64_t more = nodes[i] - than[i];
    const double dearer = offers_[i].pricePerHour.value_or(0) * static_cast<double>(more);
    price += dearer;
    scale += std::abs(dearer);
    cards += offers_[i].cards * more;
    count += more;
  }
  if (std::abs(price) <= scale * 1e-12) price = 0;  // Three at 0.1 cost what one at 0.3 does.
  return unpriced_.empty() ? std::tuple(price, cards, count) < std::tuple(0.0, 0, 0)
                           : std::tuple(cards, count, price) < std::tuple(0, 0, 0.0);
}

}  // namespace gpuscale::estimator
