#pragma once

#include <memory>
#include <set>
#include <span>
#include <vector>

#include "estimator/best/draft.h"
#include "estimator/best/effort.h"

class ClpSimplex;

namespace gpuscale::estimator::best {

/// The linear program of cutting stock: how many nodes, fractions allowed, to give each of the
/// patterns that are known so far. A pod that is left out costs far more than any node.
class Master {
 public:
  /// It answers for what is left of `draft`, which must outlive it, on the `kinds` alone.
  Master(const Draft& draft, std::span<const std::size_t> kinds);
  Master(const Master&) = delete;
  Master& operator=(const Master&) = delete;
  ~Master();

  /// False if the pattern is known.
  bool add(std::size_t kind, const Pattern& pattern);
  /// Takes in that the draft has changed.
  void update();
  /// False if the solver fails, or the effort runs out before it has an answer.
  bool solve(Effort& effort);

  /// The rest tell of the last answer. The cost includes that of the pods that are left out.
  [[nodiscard]] double cost() const;
  /// What one more pod of each demand would add to the cost.
  [[nodiscard]] std::vector<double> values() const;
  /// What the pods of a pattern must be worth for it to lower the cost.
  [[nodiscard]] double hurdleOf(std::size_t kind) const;

  struct Share {
    const Batch* batch;
    double nodes;
  };
  /// The patterns that are used, the most used first.
  [[nodiscard]] std::vector<Share> shares() const;

 private:
  struct ByPattern {
    bool operator()(const Batch& a, const Batch& b) const;
  };
  struct Entry {
    int row;
    double amount;
  };

  /// What a node takes of the rows that limit nodes.
  [[nodiscard]] std::vector<Entry> limitsOn(std::size_t kind) const;
  /// Bytes would swamp the other rows, so a quota is counted in nodes of its greatest user.
  [[nodiscard]] double unitOfQuota(std::size_t quota) const;
  void queue(std::span<const Entry> entries, double cost);
  void flush();

  const Draft* draft_;
  std::unique_ptr<ClpSimplex> solver_;
  std::vector<std::size_t> demands_;  // The first rows. Those of the kinds and the limits follow.
  std::vector<int> rowOfDemand_;
  std::vector<int> rowOfKind_;
  int firstLimitRow_ = 0;
  std::set<Batch, ByPattern> known_;
  std::vector<const Batch*> columns_;  // After two for each demand, for pods that are left out.
  bool hasNewBounds_ = false;

  // Columns that the solver has not been given yet.
  std::vector<int> starts_{0};
  std::vector<int> rows_;
  std::vector<double> amounts_;
  std::vector<double> costs_;
};

}  // namespace gpuscale::estimator::best
