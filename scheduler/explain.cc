#include "scheduler/explain.h"

#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include "base/text.h"
#include "estimator/devices/explain.h"
#include "estimator/filters.h"
#include "scheduler/cards.h"
#include "scheduler/filter.h"

namespace gpuscale::scheduler {
namespace {

using estimator::NodeId;
using estimator::NodeState;
using estimator::Shape;

constexpr std::size_t kReasonsShown = 3;

/// Finds the first thing that keeps a pod off each node.
class Inquiry {
 public:
  Inquiry(Context& context, const Shape& shape)
      : snapshot_(&context.snapshot),
        shape_(&shape),
        filter_(context, shape),
        site_(context.snapshot),
        weightless_{.volumes = shape.volumes, .spec = shape.spec} {
    for (const estimator::Rule& rule : shape.ties.rules) {
      const Shape& alone = ruleShapes_.emplace_back(Shape{.ties = {{rule}}, .spec = shape.spec});
      gates_.emplace_back(site_, alone);
    }
  }

  /// Empty if nothing does.
  std::string reasonOn(NodeId id) {
    if (filter_.passes(id)) return "";
    const NodeState& node = (*snapshot_)[id];
    if (!estimator::admits(*node.node, *shape_))
      return estimator::whyNot(node, weightless_, snapshot_->resources());
    if (!filter_.admits(id)) return snapshot_->obstacleTo(*shape_);
    if (!node.room.fits(bySums(*shape_))) return shortageOn(node);
    if (!filter_.hasCards(node)) return whyNoCards(*node.room.cards());
    if (const Proportion* proportion = filter_.brokenProportion(node)) {
      return fmt::format("proportional: {} cpu and {}G of memory are kept for each idle {}",
                         proportion->cores, proportion->gigabytes, proportion->resource);
    }
    for (std::size_t i = 0; i < gates_.size(); ++i) {
      if (gates_[i].allowance(id) == 0) return shape_->ties.rules[i].name + " rules it out";
    }
    return "its topology spreads together rule it out";
  }

 private:
  [[nodiscard]] std::string shortageOn(const NodeState& node) const {
    for (const auto& [resource, amount] : shape_->requests) {
      const std::int64_t free = std::max<std::int64_t>(node.room.free(resource), 0);
      if (amount <= free || node.room.isServedByDevices(*shape_, resource)) continue;
      const std::string& name = snapshot_->resources().nameOf(resource);
      return fmt::format("{}: needs {}, {} free", name, kube::formatAmount(name, amount),
                         kube::formatAmount(name, free));
    }
    return estimator::whyNoDevices(node.room.devices().get(), *shape_);
  }

  [[nodiscard]] std::string whyNoCards(const estimator::CardRoom& cards) const {
    const gpu::CardAsk& ask = *shape_->cards;
    if (cards.emptied().capacityFor(ask, 1) == 0) return cards.whyNot(ask);
    std::int64_t mostFree = 0;
    for (std::size_t card = 0; card < cards.use().size(); ++card)
      mostFree = std::max(mostFree, cards.hardware().cards[card].memory - cards.use()[card].memory);
    const gpu::CardShare& share = ask.shares.front();
    return fmt::format("too few cards have room: needs {} with {} memory{}, the emptiest has {}",
                       counted(share.cards, "card"), share.memoryOn(cards.hardware().cards.front()),
                       share.cores > 0 ? fmt::format(" and {}% of the cores", share.cores) : "",
                       mostFree);
  }

  const estimator::Snapshot* snapshot_;
  const Shape* shape_;
  Filter filter_;
  estimator::Site site_;
  Shape weightless_;              // It asks for no room.
  std::deque<Shape> ruleShapes_;  // One for each rule, which has that rule alone.
  std::vector<estimator::Gate> gates_;
};

}  // namespace

std::string whyNoNode(Context& context, const Shape& shape) {
  Inquiry inquiry(context, shape);
  std::map<std::string, std::int64_t> counts;
  for (NodeId id = 0; id < context.snapshot.nodes().size(); ++id) {
    if (context.snapshot[id].isPresent()) ++counts[inquiry.reasonOn(id)];
  }
  if (counts.empty()) return "there is no node";
  if (counts.contains("")) return "";

  std::vector<std::pair<std::string, std::int64_t>> reasons(counts.begin(), counts.end());
  std::ranges::stable_sort(reasons, std::greater(), [](const auto& entry) { return entry.second; });
  std::vector<std::string> parts;
  std::int64_t others = 0;
  for (const auto& [reason, count] : reasons) {
    if (parts.size() < kReasonsShown) {
      parts.push_back(fmt::format("on {}, {}", counted(count, "node"), reason));
    } else {
      others += count;
    }
  }
  if (others > 0) parts.push_back(fmt::format("on {}, other reasons", counted(others, "node")));
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::string describeShortfall(const Headcount& reached, const kube::Quorum& quorum) {
  if (const std::string* task = reached.shortTask(quorum)) {
    return fmt::format("{} of the {} of {} that it needs", reached.ofTask(*task),
                       counted(quorum.ofTask(*task), "pod"), *task);
  }
  return fmt::format("{} of the {} that it needs", reached.total(), counted(quorum.pods, "pod"));
}

}  // namespace gpuscale::scheduler
