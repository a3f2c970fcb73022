#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "estimator/snapshot.h"

namespace gpuscale::estimator {

/// A snapshot, with new nodes and placed pods laid over it, as far as rules care. It is much
/// lighter than a Fork, and can be copied. The snapshot must not change meanwhile.
class Site {
 public:
  explicit Site(const Snapshot& snapshot) : snapshot_(&snapshot) {}

  /// Adds a node like `fresh`, which must outlive this. New nodes are numbered on from the
  /// snapshot's.
  NodeId addNode(const NodeState& fresh);
  void addPods(const Shape& shape, NodeId node, std::int64_t count);

  [[nodiscard]] std::size_t size() const { return snapshot_->nodes().size() + added_.size(); }
  /// Null if it is not present.
  [[nodiscard]] const kube::Node* nodeAt(NodeId id) const;

  /// Calls `use(node, count)` for the members of a set. A node may come more than once.
  template <typename Use>
  void forEachMember(SetId set, const Use& use) const {
    for (const auto& [node, count] : snapshot_->census().countsOf(set)) use(node, count);
    if (const auto found = members_.find(set); found != members_.end()) {
      for (const auto& [node, count] : found->second) use(node, count);
    }
  }

 private:
  const Snapshot* snapshot_;
  std::vector<const kube::Node*> added_;
  std::map<SetId, std::vector<std::pair<NodeId, std::int64_t>>> members_;
};

/// Applies the rules of one shape to the nodes of a site, while pods of that shape alone are added.
///
/// Making one costs the members of its sets, and for a spread the nodes too. Each question after
/// that costs next to nothing.
class Gate {
 public:
  /// Both must outlive it. It does not change `site`.
  Gate(const Site& site, const Shape& shape);

  [[nodiscard]] bool hasRules() const { return !tallies_.empty(); }

  /// How many more pods the rules let onto the node just now. With a spread, it can rise again.
  [[nodiscard]] std::int64_t allowance(NodeId node) const;
  /// The same for a node like `fresh` that is not there yet.
  [[nodiscard]] std::int64_t allowanceOnNew(const NodeState& fresh) const;
  /// The rule that keeps a pod off such a node. Empty if none does.
  [[nodiscard]] std::string whyNotOnNew(const NodeState& fresh) const;

  void addPods(NodeId node, std::int64_t count);
  /// Takes in the node that the site has just been given.
  void addNode(NodeId node, const NodeState& fresh);

  /// It changes whenever a node that was full by a spread may have room again.
  [[nodiscard]] std::int64_t floor() const;

 private:
  /// The members of one rule's set, by domain.
  struct Tally {
    const Rule* rule = nullptr;
    bool isPerNode = false;  // Each node is its own domain, numbered as the node.
    std::map<std::string_view, std::int32_t> domains;
    std::vector<std::int64_t> counts;
    std::vector<bool> isEligible;  // For a spread, by node.
    std::map<std::int64_t, std::int64_t>
        histogram;  // For a spread: how many domains have each count.
    std::int64_t eligibleDomains = 0;
    std::int64_t total = 0;
  };
  /// One domain, as a rule sees it.
  struct View {
    bool hasKey = true;
    bool isKnown = true;  // It is among the tally's domains.
    std::int64_t count = 0;
    std::int64_t arriving = 0;  // The DaemonSet pods of a new node.
  };

  [[nodiscard]] bool isEligible(const Rule& rule, const kube::Node& node) const;
  void enroll(Tally& tally, NodeId id, const kube::Node& node) const;
  void add(Tally& tally, NodeId node, std::int64_t count) const;
  [[nodiscard]] static View viewOf(const Tally& tally, const kube::Node& node,
                                   std::optional<NodeId> id);
  [[nodiscard]] static View viewOfNew(const Tally& tally, const NodeState& fresh);
  [[nodiscard]] static std::int64_t allowanceIn(const Tally& tally, const View& view);

  const Site* site_;
  const Shape* shape_;
  std::vector<Tally> tallies_;
};

}  // namespace gpuscale::estimator
