#include "estimator/cards/card_room.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"

namespace gpuscale::estimator {

std::shared_ptr<const CardRoom> CardRoom::of(const kube::Node& node) {
  std::optional<gpu::SharedCards> cards = gpu::sharedCardsOf(node);
  if (!cards) return nullptr;
  return std::make_shared<const CardRoom>(
      std::make_shared<const gpu::SharedCards>(*std::move(cards)));
}

bool CardRoom::hasRoom(std::uint32_t card, const gpu::CardAsk& ask,
                       const gpu::CardShare& share) const {
  const gpu::SharedCard& hardware = hardware_->cards[card];
  const Use& use = use_[card];
  return use.slots < hardware.slots && use.memory + share.memoryOn(hardware) <= hardware.memory &&
         use.cores + std::max<std::int64_t>(share.cores, 1) <= gpu::kCoresPerCard &&
         (share.cores < gpu::kCoresPerCard || use.slots == 0) && ask.allows(hardware);
}

std::optional<gpu::CardIndices> CardRoom::take(const gpu::CardAsk& ask, CardOrder order) {
  const auto rank = [&](std::uint32_t card) -> std::int64_t {
    if (order == CardOrder::kFullestFirst) return -use_[card].memory;
    if (order == CardOrder::kFewestUsersFirst) return use_[card].slots;
    return order == CardOrder::kHighestIndexFirst ? -std::int64_t{card} : 0;
  };
  gpu::CardIndices taken;
  for (const gpu::CardShare& share : ask.shares) {
    const auto first = std::ssize(taken);
    for (std::int64_t i = 0; i < share.cards; ++i) {
      std::optional<std::uint32_t> best;
      for (std::uint32_t card = 0; card < use_.size(); ++card) {
        if (!hasRoom(card, ask, share) ||
            std::find(taken.begin() + first, taken.end(), card) != taken.end())
          continue;
        if (!best || rank(card) < rank(*best)) best = card;
      }
      if (!best) {
        account(ask, taken, -1);
        return std::nullopt;
      }
      taken.push_back(*best);
      add(*best, share, 1);
    }
  }
  return taken;
}

std::int64_t CardRoom::capacityFor(const gpu::CardAsk& ask, std::int64_t most) const {
  if (most == 1 && ask.shares.size() == 1) {  // A scheduler asks this of every node.
    std::int64_t cards = 0;
    for (std::uint32_t card = 0; card < use_.size(); ++card)
      cards += hasRoom(card, ask, ask.shares.front()) ? 1 : 0;
    return cards >= ask.shares.front().cards ? 1 : 0;
  }
  CardRoom trial = *this;
  std::int64_t count = 0;
  while (count < most && trial.take(ask)) ++count;
  return count;
}

double CardRoom::shareOf(std::uint32_t card) const {
  const auto memory = static_cast<double>(std::max<std::int64_t>(hardware_->cards[card].memory, 1));
  return std::max(static_cast<double>(use_[card].memory) / memory,
                  static_cast<double>(use_[card].cores) / gpu::kCoresPerCard);
}

std::string CardRoom::whyNot(const gpu::CardAsk& ask) const {
  const std::vector<gpu::SharedCard>& cards = hardware_->cards;
  const auto allowed =
      std::ranges::count_if(cards, [&](const auto& card) { return ask.allows(card); });
  if (allowed == 0) {
    return fmt::format("its annotations rule out the node's cards, which are {}",
                       cards.front().type);
  }
  for (const gpu::CardShare& share : ask.shares) {
    if (share.cards > allowed) {
      return fmt::format("{}: needs {}, a node has {}",
                         ask.isVgpu ? gpu::kVgpuNumber : gpu::kGpuNumber,
                         counted(share.cards, "distinct card"), allowed);
    }
    if (share.memoryOn(cards.front()) > cards.front().memory) {
      return fmt::format("{}: needs {} on one card, a card has {}",
                         ask.isVgpu ? gpu::kVgpuMemory : gpu::kGpuMemory,
                         share.memoryOn(cards.front()), cards.front().memory);
    }
    if (share.cores > gpu::kCoresPerCard) {
      return fmt::format("{}: needs {} on one card, a card has {}", gpu::kVgpuCores, share.cores,
                         gpu::kCoresPerCard);
    }
  }
  return fmt::format("its containers don't all find room on a node's {} of {} memory",
                     counted(allowed, "card"), cards.front().memory);
}

void CardRoom::add(std::uint32_t card, const gpu::CardShare& share, std::int64_t sign) {
  use_[card].slots += sign;
  use_[card].memory += sign * share.memoryOn(hardware_->cards[card]);
  use_[card].cores += sign * share.cores;
}

void CardRoom::account(const gpu::CardAsk& ask, const gpu::CardIndices& cards, std::int64_t sign) {
  auto card = cards.begin();
  for (const gpu::CardShare& share : ask.shares) {
    for (std::int64_t i = 0; i < share.cards && card != cards.end(); ++i) add(*card++, share, sign);
  }
}

}  // namespace gpuscale::estimator
