#include "estimator/topology/gate.h"

#include <algorithm>

#include <fmt/format.h>

#include "estimator/filters.h"

namespace gpuscale::estimator {
namespace {

std::int64_t membersOn(const NodeState& fresh, SetId set) {
  std::int64_t count = 0;
  for (const Resident& resident : fresh.residents)
    count += resident.count * std::ranges::count(resident.shape->ties.sets, set);
  return count;
}

}  // namespace

NodeId Site::addNode(const NodeState& fresh) {
  const NodeId id = size();
  added_.push_back(fresh.node.get());
  for (const Resident& resident : fresh.residents) addPods(*resident.shape, id, resident.count);
  return id;
}

void Site::addPods(const Shape& shape, NodeId node, std::int64_t count) {
  for (const SetId set : shape.ties.sets) members_[set].emplace_back(node, count);
}

const kube::Node* Site::nodeAt(NodeId id) const {
  const std::vector<NodeState>& nodes = snapshot_->nodes();
  if (id >= nodes.size()) return added_[id - nodes.size()];
  return nodes[id].isPresent() ? nodes[id].node.get() : nullptr;
}

Gate::Gate(const Site& site, const Shape& shape) : site_(&site), shape_(&shape) {
  for (const Rule& rule : shape.ties.rules) {
    // Copies of a template all have its hostname, so that label is not read.
    Tally& tally = tallies_.emplace_back(Tally{&rule, rule.topologyKey == kube::kHostnameLabel});
    for (NodeId id = 0; rule.kind == Rule::Kind::kSpread && id < site.size(); ++id) {
      if (const kube::Node* node = site.nodeAt(id)) enroll(tally, id, *node);
    }
    site.forEachMember(rule.set, [&](NodeId id, std::int64_t count) { add(tally, id, count); });
  }
}

std::int64_t Gate::allowance(NodeId node) const {
  std::int64_t most = kNoLimit;
  for (const Tally& tally : tallies_)
    most = std::min(most, allowanceIn(tally, viewOf(tally, *site_->nodeAt(node), node)));
  return most;
}

std::int64_t Gate::allowanceOnNew(const NodeState& fresh) const {
  std::int64_t most = kNoLimit;
  for (const Tally& tally : tallies_)
    most = std::min(most, allowanceIn(tally, viewOfNew(tally, fresh)));
  return most;
}

std::string Gate::whyNotOnNew(const NodeState& fresh) const {
  for (const Tally& tally : tallies_) {
    const Rule& rule = *tally.rule;
    const View view = viewOfNew(tally, fresh);
    if (allowanceIn(tally, view) > 0) continue;
    if (!view.hasKey) return fmt::format("{}: a node has no such label", rule.name);
    const std::string where =
        tally.isPerNode ? "a new node" : std::string(fresh.node->meta.labels.get(rule.topologyKey));
    if (rule.kind != Rule::Kind::kSpread) {
      return fmt::format("{}: {} has {} such pod", rule.name, where,
                         rule.kind == Rule::Kind::kJoin ? "no" : "one");
    }
    const bool lacksDomains = tally.eligibleDomains < rule.minDomains;
    return fmt::format("{}: {} has {} and {}, and maxSkew is {}", rule.name, where, view.count,
                       lacksDomains
                           ? fmt::format("there are not yet {} domains", rule.minDomains)
                           : fmt::format("another only {}", tally.histogram.begin()->first),
                       rule.maxSkew);
  }
  return "";
}

void Gate::addPods(NodeId node, std::int64_t count) {
  for (Tally& tally : tallies_) {
    if (tally.rule->isMember) add(tally, node, count);
  }
}

void Gate::addNode(NodeId node, const NodeState& fresh) {
  for (Tally& tally : tallies_) {
    if (tally.rule->kind == Rule::Kind::kSpread) enroll(tally, node, *fresh.node);
    if (const std::int64_t count = membersOn(fresh, tally.rule->set); count > 0)
      add(tally, node, count);
  }
}

std::int64_t Gate::floor() const {
  std::int64_t sum = 0;
  for (const Tally& tally : tallies_) {
    if (!tally.histogram.empty() && tally.eligibleDomains >= tally.rule->minDomains)
      sum += tally.histogram.begin()->first;
  }
  return sum;
}

/// A node counts for a spread only if it has the keys of all the pod's spreads.
bool Gate::isEligible(const Rule& rule, const kube::Node& node) const {
  const kube::PodSpec& spec = *shape_->spec;
  const auto hasKey = [&](const Rule& other) {
    return other.kind != Rule::Kind::kSpread || other.topologyKey == kube::kHostnameLabel ||
           node.meta.labels.contains(other.topologyKey);
  };
  return std::ranges::all_of(shape_->ties.rules, hasKey) &&
         (!rule.honoursAffinity || matchesLabels(node, spec)) &&
         (!rule.honoursTaints || kube::firstRepelling(node.taints, spec.tolerations) == nullptr);
}

void Gate::enroll(Tally& tally, NodeId id, const kube::Node& node) const {
  if (!isEligible(*tally.rule, node)) return;
  tally.isEligible.resize(id + 1);
  tally.isEligible[id] = true;
  if (!tally.isPerNode &&
      !tally.domains
           .try_emplace(node.meta.labels.get(tally.rule->topologyKey), tally.domains.size())
           .second)
    return;
  ++tally.histogram[0];
  ++tally.eligibleDomains;
}

void Gate::add(Tally& tally, NodeId node, std::int64_t count) const {
  const bool isSpread = tally.rule->kind == Rule::Kind::kSpread;
  const kube::Node* object = site_->nodeAt(node);
  if (object == nullptr ||
      (isSpread && (node >= tally.isEligible.size() || !tally.isEligible[node])))
    return;
  std::size_t domain = node;
  if (!tally.isPerNode) {
    const std::string* value = object->meta.labels.find(tally.rule->topologyKey);
    if (value == nullptr) return;
    domain = tally.domains.try_emplace(*value, tally.domains.size()).first->second;
  }
  if (domain >= tally.counts.size()) tally.counts.resize(domain + 1);
  if (isSpread) {
    if (--tally.histogram[tally.counts[domain]] == 0) tally.histogram.erase(tally.counts[domain]);
    ++tally.histogram[tally.counts[domain] + count];
  }
  tally.counts[domain] += count;
  tally.total += count;
}

Gate::View Gate::viewOf(const Tally& tally, const kube::Node& node, std::optional<NodeId> id) {
  std::optional<std::size_t> domain = id;
  if (!tally.isPerNode) {
    const std::string* value = node.meta.labels.find(tally.rule->topologyKey);
    if (value == nullptr) return {.hasKey = false};
    const auto found = tally.domains.find(*value);
    domain = found == tally.domains.end() ? std::nullopt : std::optional(found->second);
  }
  return {true, domain.has_value(),
          domain && *domain < tally.counts.size() ? tally.counts[*domain] : 0};
}

Gate::View Gate::viewOfNew(const Tally& tally, const NodeState& fresh) {
  View view = viewOf(tally, *fresh.node, std::nullopt);
  view.arriving = membersOn(fresh, tally.rule->set);
  return view;
}

std::int64_t Gate::allowanceIn(const Tally& tally, const View& view) {
  const Rule& rule = *tally.rule;
  const std::int64_t count = view.count + view.arriving;
  if (!view.hasKey) return rule.needsKey ? 0 : kNoLimit;
  if (rule.kind == Rule::Kind::kJoin)
    return count > 0 || (tally.total == 0 && rule.isMember) ? kNoLimit : 0;
  if (rule.kind == Rule::Kind::kAvoid && count > 0) return 0;
  if (rule.kind == Rule::Kind::kAvoid) return rule.isMember ? 1 : kNoLimit;

  // The emptiest of the other domains. While there are too few, one of them counts as empty.
  auto emptiest = tally.histogram.begin();
  if (view.isKnown && emptiest != tally.histogram.end() && emptiest->first == view.count &&
      emptiest->second == 1)
    ++emptiest;
  const bool lacksDomains = tally.eligibleDomains + (view.isKnown ? 0 : 1) < rule.minDomains;
  if (!lacksDomains && emptiest == tally.histogram.end()) return kNoLimit;
  const std::int64_t headroom = (lacksDomains ? 0 : emptiest->first) + rule.maxSkew - count;
  if (rule.isMember) return std::max<std::int64_t>(headroom, 0);
  return headroom >= 0 ? kNoLimit : 0;
}

}  // namespace gpuscale::estimator
