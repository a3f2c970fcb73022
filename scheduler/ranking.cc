#include "scheduler/ranking.h"

#include <algorithm>
#include <bit>

#include "base/integers.h"

namespace gpuscale::scheduler {
namespace {

using estimator::NodeId;

/// The lowest `count` bits, of 64 at most.
std::uint64_t lowBits(std::size_t count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

template <typename Use>
void forEachBit(std::uint64_t mask, const Use& use) {
  for (; mask != 0; mask &= mask - 1) use(static_cast<std::size_t>(std::countr_zero(mask)));
}

}  // namespace

std::vector<NodeId> Ranking::findBest(const Judge& judge, const estimator::Journal& journal,
                                      std::size_t places, std::int64_t enough, NodeId& next) {
  catchUp(journal, places);
  search(judge, places, enough, next);
  if (!unscored_.empty()) {
    const Scores scores = judge.scoresOf(unscored_, Contest::Part::kOwnMerits);
    for (std::size_t i = 0; i < scores.size(); ++i) scores_[unscored_[i]] = scores[i];
  }
  findWinners(judge);
  std::vector<NodeId> best;
  for (const Stretch& stretch : found_) {
    Mask nodes = 0;
    for (const Lead& lead : leadsOf(stretch)) {
      for (const Lead& winner : winners_)
        nodes |= lead.tier == winner.tier && lead.score == winner.score ? lead.nodes : 0;
    }
    forEachBit(nodes, [&](std::size_t bit) { best.push_back((stretch.block * kWidth) + bit); });
  }
  return best;
}

void Ranking::catchUp(const estimator::Journal& journal, std::size_t places) {
  const auto entries = journal.read(position_);
  if (!entries) blocks_.clear();
  if (places > blocks_.size() * kWidth) {
    blocks_.resize(divideUp(places, kWidth));
    scores_.resize(blocks_.size() * kWidth);
    tiers_.resize(blocks_.size() * kWidth);
  }
  if (!entries) return;
  for (const estimator::Journal::Entry& entry : *entries) {
    if (entry.node / kWidth >= blocks_.size()) continue;
    Block& block = blocks_[entry.node / kWidth];
    const Mask others = ~(Mask{1} << (entry.node % kWidth));
    block.known &= others;
    if (!entry.isRoomOnly) block.vetted &= others;
  }
}

void Ranking::search(const Judge& judge, std::size_t places, std::int64_t enough, NodeId& next) {
  found_.clear();
  unscored_.clear();
  for (std::size_t left = places; left > 0 && enough > 0;) {
    if (next >= places) next = 0;
    const std::size_t index = next / kWidth;
    const std::size_t offset = next % kWidth;
    std::size_t length = std::min({kWidth - offset, places - next, left});
    const Mask range = lowBits(length) << offset;
    if ((range & ~blocks_[index].known) != 0) refresh(judge, index, range);
    Mask nodes = blocks_[index].passing & range;
    if (nodes != 0) enough -= std::popcount(nodes);
    for (; enough < 0; ++enough) nodes ^= std::bit_floor(nodes);
    if (enough == 0) length = std::bit_width(nodes) - offset;
    if (nodes != 0) found_.push_back({index, nodes});
    next += length;
    left -= length;
  }
}

void Ranking::refresh(const Judge& judge, std::size_t index, Mask wanted) {
  Block& block = blocks_[index];
  const Mask stale = wanted & ~block.known;
  block.known |= stale;
  block.passing &= ~stale;
  forEachBit(stale, [&](std::size_t offset) {
    const NodeId id = (index * kWidth) + offset;
    const Mask bit = Mask{1} << offset;
    if (!judge.hasRoom(id)) return;
    if ((block.vetted & bit) == 0) {
      const std::optional<Standing> standing = judge.standingOf(id);
      block.vetted |= bit;
      block.admitted = standing ? block.admitted | bit : block.admitted & ~bit;
      if (standing) tiers_[id] = tierOf_.try_emplace(*standing, tierOf_.size()).first->second;
    }
    if ((block.admitted & bit) == 0) return;
    block.passing |= bit;
    block.summed = 0;
    unscored_.push_back(id);
  });
}

const Ranking::Leads& Ranking::leadsOf(const Stretch& stretch) {
  Block& block = blocks_[stretch.block];
  if (std::exchange(block.summed, stretch.nodes) == stretch.nodes) return block.leads;
  block.leads.clear();
  forEachBit(stretch.nodes, [&](std::size_t offset) {
    const NodeId id = (stretch.block * kWidth) + offset;
    const Lead own{tiers_[id], scores_[id], Mask{1} << offset};
    auto* const lead = std::ranges::find(block.leads, own.tier, &Lead::tier);
    if (lead == block.leads.end()) {
      block.leads.push_back(own);
    } else if (own.score > lead->score) {
      *lead = own;
    } else if (own.score == lead->score) {
      lead->nodes |= own.nodes;
    }
  });
  return block.leads;
}

void Ranking::findWinners(const Judge& judge) {
  winners_.clear();
  std::vector<NodeId> champions;
  for (const Stretch& stretch : found_) {
    for (const Lead& lead : leadsOf(stretch)) {
      const std::size_t i = std::ranges::find(winners_, lead.tier, &Lead::tier) - winners_.begin();
      if (i < winners_.size() && winners_[i].score >= lead.score) continue;
      winners_.resize(std::max(winners_.size(), i + 1));
      champions.resize(winners_.size());
      winners_[i] = lead;
      champions[i] = (stretch.block * kWidth) + std::countr_zero(lead.nodes);
    }
  }
  if (winners_.size() < 2) return;
  const Scores totals = judge.scoresOf(champions, Contest::Part::kAll);
  const double highest = std::ranges::max(totals);
  for (std::size_t i = totals.size(); i-- > 0;) {
    if (totals[i] < highest) winners_.erase(winners_.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

}  // namespace gpuscale::scheduler
