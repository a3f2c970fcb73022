#include "scheduler/search.h"

#include <algorithm>

#include "estimator/filters.h"
#include "scheduler/scoring/volcano_scorers.h"

namespace gpuscale::scheduler {
namespace {

using estimator::NodeId;

/// All Rankings together hold this many nodes at most, at 13 bytes each.
constexpr std::size_t kMostRankedNodes = 8'000'000;
constexpr std::size_t kMostRankings = 4096;

/// In a large cluster, kube-scheduler and Volcano stop looking once they have found this many.
std::int64_t nodesToFind(std::int64_t nodes, std::int64_t percent) {
  if (percent == 0) percent = std::max<std::int64_t>(50 - (nodes / 125), 5);
  return std::max<std::int64_t>(nodes * percent / 100, 100);
}

class Search final : Ranking::Judge {
 public:
  Search(Context& context, Filter& filter, const kube::Pod& pod, const estimator::Shape& shape)
      : context_(&context),
        filter_(&filter),
        pod_(&pod),
        shape_(&shape),
        profile_(&context.profiles.of(*shape.spec)),
        places_(context.snapshot.nodes().size()),
        enough_(nodesToFind(context.snapshot.nodeCount(), profile_->percentageOfNodesToScore)) {}

  std::vector<NodeId> run() {
    if (!canBeRanked()) return askEachNode();
    auto& rankings = context_->rankings;
    if (rankings.size() > kMostRankings || rankings.size() * places_ > kMostRankedNodes)
      rankings.clear();
    return rankings[shape_->id].findBest(*this, context_->snapshot.journal(), places_, enough_,
                                         context_->nextNode);
  }

 private:
  /// True if the verdict on a node depends on that node and the shape alone.
  [[nodiscard]] bool canBeRanked() const {
    return !shape_->sharesClaims && shape_->ties.rules.empty() && !profile_->scoresByCluster &&
           !pod_->meta.annotations.contains(kStrategyAnnotation);
  }

  std::vector<NodeId> askEachNode() {
    NodeId& next = context_->nextNode;
    std::vector<NodeId> feasible;
    for (std::size_t seen = 0; seen < places_ && std::ssize(feasible) < enough_; ++seen, ++next) {
      if (next >= places_) next = 0;
      if (filter_->passes(next)) feasible.push_back(next);
    }
    if (feasible.empty()) return {};
    const Scores scores = scoresOf(feasible, Contest::Part::kAll);
    const double highest = std::ranges::max(scores);
    std::vector<NodeId> best;
    for (std::size_t i = 0; i < feasible.size(); ++i) {
      if (scores[i] == highest) best.push_back(feasible[i]);
    }
    return best;
  }

  [[nodiscard]] bool hasRoom(NodeId id) const override { return filter_->hasRoom(id); }

  [[nodiscard]] std::optional<Standing> standingOf(NodeId id) const override {
    const kube::Node& node = *context_->snapshot[id].node;
    if (!estimator::admits(node, *shape_)) return std::nullopt;
    return scheduler::standingOf(node, *shape_->spec);
  }

  [[nodiscard]] Scores scoresOf(std::span<const NodeId> ids, Contest::Part part) const override {
    estimator::Snapshot& snapshot = context_->snapshot;
    return Contest{*pod_,     *shape_,       ids, snapshot, snapshot.shapes().resources(),
                   *profile_, context_->mix, part}
        .totals();
  }

  Context* context_;
  Filter* filter_;
  const kube::Pod* pod_;
  const estimator::Shape* shape_;
  const Profile* profile_;
  std::size_t places_;
  std::int64_t enough_;
};

}  // namespace

std::vector<NodeId> findBestNodes(Context& context, Filter& filter, const kube::Pod& pod,
                                  const estimator::Shape& shape) {
  return Search(context, filter, pod, shape).run();
}

}  // namespace gpuscale::scheduler
