#include "test/autoscaler/puzzle.h"

#include <numeric>
#include <tuple>

#include "test/support/estimates.h"
#include "test/support/inputs.h"

namespace gpuscale::test {
namespace {

using autoscaler::Estimate;
using estimator::Policy;

/// GPUSCALE_PUZZLES asks for a longer run.
std::uint64_t puzzleCount() {
  const char* asked = std::getenv("GPUSCALE_PUZZLES");  // NOLINT(concurrency-mt-unsafe)
  return asked != nullptr ? std::stoul(asked) : 400;
}

Estimate solve(const Puzzle& puzzle, Policy policy, bool isReversed = false) {
  return estimateFor(puzzle.groups(), puzzle.manifests(isReversed), {policy, puzzle.flags()});
}

/// The order of `best`, in which lower is better.
auto rankOf(const Puzzle& puzzle, const Estimate& answer) {
  std::array<std::int64_t, 3> byPriority{};
  const std::vector<std::int64_t> placed = puzzle.placedBy(answer);
  for (std::size_t i = 0; i < placed.size(); ++i)
    byPriority.at(2 - puzzle.apps[i].priority) -= placed[i];
  std::int64_t cards = 0;
  for (const Estimate::Purchase& purchase : answer.bill.purchases) {
    const auto site = std::ranges::find(puzzle.sites, purchase.group, &Puzzle::Site::name);
    cards += purchase.nodes * (site->size[2] + site->cards);
  }
  return std::tuple(byPriority, puzzle.hasPrices ? answer.bill.pricePerHour : 0, cards,
                    answer.bill.totalNodes);
}

TEST(Puzzles, EveryPlacementHoldsAndBestIsNeverWorseThanStock) {
  std::uint64_t better = 0;
  for (std::uint64_t seed = 0; seed < puzzleCount(); ++seed) {
    SCOPED_TRACE(seed);
    const Puzzle puzzle = Puzzle::tangled(seed);
    const Estimate stock = solve(puzzle, Policy::kStock);
    const Estimate best = solve(puzzle, Policy::kBest);
    for (const Estimate* answer : {&stock, &best}) {
      EXPECT_EQ(puzzle.faultIn(*answer), "") << nameOf(answer->policy);
      EXPECT_LE(answer->lowerBound.nodes, answer->bill.totalNodes);
    }
    EXPECT_LE(rankOf(puzzle, best), rankOf(puzzle, stock));
    better += rankOf(puzzle, best) < rankOf(puzzle, stock) ? 1 : 0;
  }
  EXPECT_GT(better, puzzleCount() / 4);
}

TEST(Puzzles, TheOrderOfTheWorkloadsHasNoSay) {
  for (std::uint64_t seed = 0; seed < puzzleCount() / 2; ++seed) {
    const Puzzle puzzle = Puzzle::tangled(seed);
    EXPECT_EQ(summaryOf(solve(puzzle, Policy::kBest)),
              summaryOf(solve(puzzle, Policy::kBest, true)))
        << "seed " << seed;
  }
}

TEST(Puzzles, TheJudgeSeesAPodThatIsMoved) {
  Puzzle puzzle;
  puzzle.sites = {{.name = "g", .size = {4, 4, 0}, .maxSize = 2, .price = 1}};
  puzzle.apps = {{.size = {3, 1, 0}, .count = 2}};
  Estimate answer = solve(puzzle, Policy::kBest);
  EXPECT_EQ(puzzle.faultIn(answer), "");
  answer.placements = {{{"default/a0-0", "g", "g-0"}, {"default/a0-1", "g", "g-0"}}};
  EXPECT_EQ(puzzle.faultIn(answer), "a0 on g-0: its node is overfull");
}

TEST(Puzzles, AnExhaustiveSearchNeverBeatsTheBoundAndSeldomThePlan) {
  std::uint64_t beaten = 0;
  for (std::uint64_t seed = 0; seed < puzzleCount(); ++seed) {
    SCOPED_TRACE(seed);
    const Puzzle puzzle = Puzzle::tiny(seed);
    const Estimate answer = solve(puzzle, Policy::kBest);
    ASSERT_EQ(puzzle.faultIn(answer), "");
    const std::vector<std::int64_t> placed = puzzle.placedBy(answer);
    const auto optimum = puzzle.optimumFor(placed).value_or(Puzzle::Optimum{-1, -1});
    EXPECT_LE(answer.lowerBound.nodes, optimum.nodes);
    EXPECT_LE(answer.lowerBound.pricePerHour, static_cast<double>(optimum.price));
    bool isBeaten = answer.bill.pricePerHour != static_cast<double>(optimum.price);
    for (std::size_t i = 0; i < placed.size(); ++i) {
      std::vector<std::int64_t> more = placed;
      isBeaten = isBeaten || (++more[i] <= puzzle.apps[i].count && puzzle.optimumFor(more));
    }
    beaten += isBeaten ? 1 : 0;
  }
  RecordProperty("beaten", static_cast<int>(beaten));
  EXPECT_LE(beaten, puzzleCount() / 50);
}

}  // namespace
}  // namespace gpuscale::test
