#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "estimator/journal.h"
#include "scheduler/scoring/kube_scorers.h"

namespace gpuscale::scheduler {

/// Which nodes can take a pod of one shape, and their scores, kept from one pod to the next. A
/// search then costs the nodes that have changed, and finds just what a look at every node would.
///
/// Two scorers compare nodes with each other, by their Standing. Nodes of one Standing get the same
/// from both, so the best of each Standing are found without them, and then meet in a full contest.
class Ranking {
 public:
  /// What it needs to know of nodes that it has not seen as they are.
  class Judge {
   public:
    Judge() = default;
    Judge(const Judge&) = delete;
    Judge& operator=(const Judge&) = delete;
    virtual ~Judge() = default;

    [[nodiscard]] virtual bool hasRoom(estimator::NodeId id) const = 0;
    /// Empty if the pod is not let on. It depends on the Node object alone.
    [[nodiscard]] virtual std::optional<Standing> standingOf(estimator::NodeId id) const = 0;
    [[nodiscard]] virtual Scores scoresOf(std::span<const estimator::NodeId> ids,
                                          Contest::Part part) const = 0;
  };

  /// Goes round `places` nodes from `next` on, until `enough` can take the pod, and leaves `next`
  /// after the last. Returns those with the best score, in the order in which they were met.
  std::vector<estimator::NodeId> findBest(const Judge& judge, const estimator::Journal& journal,
                                          std::size_t places, std::int64_t enough,
                                          estimator::NodeId& next);

 private:
  using Mask = std::uint64_t;  // A bit for each node of a Block.
  using Tier = std::uint32_t;  // Numbers the Standings.
  static constexpr std::size_t kWidth = 64;

  /// The best nodes of one tier.
  struct Lead {
    Tier tier = 0;
    double score = 0;
    Mask nodes = 0;
  };
  using Leads = absl::InlinedVector<Lead, 2>;

  struct Block {
    Mask known = 0;  // Whether these pass is up to date, and their scores are.
    Mask passing = 0;
    Mask vetted = 0;  // Whether these are admitted is up to date, and their tiers are.
    Mask admitted = 0;
    Mask summed = 0;  // The nodes that `leads` is of. 0 once one of them has a new score.
    Leads leads;
  };

  /// The nodes of one block that the search has found.
  struct Stretch {
    std::size_t block;
    Mask nodes;
  };

  void catchUp(const estimator::Journal& journal, std::size_t places);
  void search(const Judge& judge, std::size_t places, std::int64_t enough, estimator::NodeId& next);
  void refresh(const Judge& judge, std::size_t index, Mask wanted);
  const Leads& leadsOf(const Stretch& stretch);
  void findWinners(const Judge& judge);

  estimator::Journal::Position position_ = 0;
  std::vector<Block> blocks_;
  std::vector<double> scores_;  // By node, as is the next.
  std::vector<Tier> tiers_;
  std::map<Standing, Tier> tierOf_;
  std::vector<Stretch> found_;               // By the last search.
  std::vector<estimator::NodeId> unscored_;  // The same.
  std::vector<Lead> winners_;  // The same: the tiers that win, with their best scores.
};

}  // namespace gpuscale::scheduler
