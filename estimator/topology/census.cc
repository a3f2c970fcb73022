#include "estimator/topology/census.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "estimator/snapshot.h"

namespace gpuscale::estimator {
namespace {

using kube::Requirement;

/// The term's selector, narrowed by the pod's own values of its label keys.
kube::Selector selectorOf(const kube::AffinityTerm& term, const kube::StringMap& labels) {
  // No pod has a label with no name.
  kube::Selector selector =
      term.selector.value_or(kube::Selector{{"", Requirement::Operator::kExists}});
  const auto narrow = [&](const std::vector<std::string>& keys, Requirement::Operator op) {
    for (const std::string& key : keys) {
      if (const std::string* value = labels.find(key)) selector.push_back({key, op, {*value}});
    }
  };
  narrow(term.matchLabelKeys, Requirement::Operator::kIn);
  narrow(term.mismatchLabelKeys, Requirement::Operator::kNotIn);
  return selector;
}

std::string describe(const kube::Selector& selector) {
  return selector.empty() ? "all pods" : kube::NodeSelectorTerm{selector}.toString();
}

std::string portKey(const kube::HostPort& port, std::string_view ip) {
  return fmt::format("port {}/{} on {}", port.port, port.protocol, ip);
}

}  // namespace

bool Census::Set::matches(const std::string& ns, const kube::StringMap& labels) const {
  return std::ranges::all_of(matchers, [&](const Matcher& matcher) {
    return kube::matches(matcher.labels, labels) &&
           (std::ranges::count(matcher.namespaces, ns) > 0 ||
            (matcher.namespaceSelector &&
             kube::matches(*matcher.namespaceSelector, {{kube::kNamespaceNameLabel, ns}})));
  });
}

Ties Census::marksOf(const std::string& ns, const kube::StringMap& labels,
                     const kube::PodSpec& spec) {
  Ties ties;
  for (const kube::HostPort& port : spec.hostPorts) {
    ties.sets.push_back(mark(portKey(port, "some address")));
    ties.sets.push_back(mark(portKey(port, port.ip)));
  }
  for (const kube::AffinityTerm& term : spec.podAntiAffinity) {
    Set& repelled = sets_[selected({&term, 1}, ns, labels, false)];
    ties.sets.push_back(mark(fmt::format("repels {} by {}", repelled.key, term.topologyKey)));
    if (repelled.repellers.emplace(term.topologyKey, ties.sets.back()).second) ++version_;
  }
  finish(ties);
  return ties;
}

Ties Census::tiesOf(const std::string& ns, const kube::StringMap& labels, const kube::PodSpec& spec,
                    std::span<const std::string> sharedVolumes, std::span<const NodeState> nodes) {
  using Kind = Rule::Kind;
  Ties ties = marksOf(ns, labels, spec);
  addPortRules(spec, ties);
  const auto nameOf = [&](const char* field, const kube::AffinityTerm& term) {
    return fmt::format("{} of {} by {}", field, describe(selectorOf(term, labels)),
                       term.topologyKey);
  };
  for (const kube::AffinityTerm& term : spec.podAntiAffinity) {
    ties.rules.push_back({Kind::kAvoid, selected({&term, 1}, ns, labels, false), term.topologyKey,
                          nameOf("podAntiAffinity", term)});
  }
  for (const kube::AffinityTerm& term : spec.podAffinity) {
    // Only a pod that matches all the terms counts for any of them.
    ties.rules.push_back({Kind::kJoin, selected(spec.podAffinity, ns, labels, false),
                          term.topologyKey, nameOf("podAffinity", term), true});
  }
  for (const kube::SpreadConstraint& spread : spec.spread) {
    ties.rules.push_back({Kind::kSpread, selected({&spread.pods, 1}, ns, labels, true),
                          spread.pods.topologyKey, nameOf("topology spread", spread.pods), true,
                          false, spread.maxSkew, spread.minDomains, spread.honoursAffinity,
                          spread.honoursTaints});
  }
  for (const std::string& claim : sharedVolumes) {
    ties.sets.push_back(mark("uses " + claim));
    ties.rules.push_back(
        {Kind::kJoin, ties.sets.back(), kube::kZoneLabel, "the zone of the volume " + claim});
  }
  for (const Rule& rule : ties.rules) startCounting(rule.set, nodes);

  for (const SetId id : setsMatching(ns, labels)) {
    ties.sets.push_back(id);
    for (const auto& [topologyKey, repeller] : sets_[id].repellers) {
      ties.rules.push_back(
          {Kind::kAvoid, repeller, topologyKey, "another pod's podAntiAffinity by " + topologyKey});
    }
  }
  finish(ties);
  return ties;
}

void Census::count(const kube::Pod& pod, const Ties& marks, std::size_t node, std::int64_t count) {
  this->count(marks, node, count);
  for (const SetId id : setsMatching(pod.meta.ns, pod.meta.labels)) {
    if (sets_[id].isCounted && !(sets_[id].skipsTerminating && pod.meta.deleted))
      add(id, node, count);
  }
}

void Census::count(const Ties& ties, std::size_t node, std::int64_t count) {
  for (const SetId id : ties.sets) add(id, node, count);
}

SetId Census::mark(const std::string& key) {
  const auto [entry, isNew] = byKey_.try_emplace(key, sets_.size());
  if (isNew) sets_.push_back({.key = key, .isCounted = true});
  return entry->second;
}

SetId Census::selected(std::span<const kube::AffinityTerm> terms, const std::string& ns,
                       const kube::StringMap& labels, bool skipsTerminating) {
  Set set{.key = skipsTerminating ? "live" : "all", .skipsTerminating = skipsTerminating};
  for (const kube::AffinityTerm& term : terms) {
    const bool isOwn = term.namespaces.empty() && !term.namespaceSelector;
    const Matcher& matcher = set.matchers.emplace_back(
        Matcher{selectorOf(term, labels), isOwn ? std::vector{ns} : term.namespaces,
                term.namespaceSelector});
    set.key += fmt::format(" [{}] in [{}] [{}]", describe(matcher.labels),
                           fmt::join(matcher.namespaces, ","),
                           term.namespaceSelector ? describe(*term.namespaceSelector) : "");
  }
  const auto [entry, isNew] = byKey_.try_emplace(set.key, sets_.size());
  if (!isNew) return entry->second;

  ++version_;
  const kube::Selector& selector = sets_.emplace_back(std::move(set)).matchers.front().labels;
  const auto test = std::ranges::find(selector, Requirement::Operator::kIn, &Requirement::op);
  if (test == selector.end()) {
    unindexed_.push_back(entry->second);
  } else {
    for (const std::string& value : std::set(test->values.begin(), test->values.end()))
      byLabel_[test->key][value].push_back(entry->second);
  }
  return entry->second;
}

void Census::startCounting(SetId id, std::span<const NodeState> nodes) {
  Set& set = sets_[id];
  if (std::exchange(set.isCounted, true)) return;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    for (const Resident& resident : nodes[node].residents) {
      if (resident.imagined || (set.skipsTerminating && resident.pod->meta.deleted)) continue;
      if (set.matches(resident.pod->meta.ns, resident.pod->meta.labels)) add(id, node, 1);
    }
  }
}

std::vector<SetId> Census::setsMatching(const std::string& ns,
                                        const kube::StringMap& labels) const {
  std::vector<SetId> ids = unindexed_;
  for (const auto& [key, byValue] : byLabel_) {
    const std::string* value = labels.find(key);
    const auto found = value != nullptr ? byValue.find(*value) : byValue.end();
    if (found != byValue.end()) ids.insert(ids.end(), found->second.begin(), found->second.end());
  }
  std::erase_if(ids, [&](SetId id) { return !sets_[id].matches(ns, labels); });
  return ids;
}

/// A port on all addresses clashes with that port on any; one on a single address with the same
/// one, and with all.
void Census::addPortRules(const kube::PodSpec& spec, Ties& ties) {
  for (const kube::HostPort& port : spec.hostPorts) {
    const std::string name = fmt::format("hostPort {}/{}", port.port, port.protocol);
    ties.rules.push_back({Rule::Kind::kAvoid,
                          mark(portKey(port, port.ip.empty() ? "some address" : port.ip)),
                          kube::kHostnameLabel, name});
    if (!port.ip.empty())
      ties.rules.push_back(
          {Rule::Kind::kAvoid, mark(portKey(port, "")), kube::kHostnameLabel, name});
  }
}

/// The key is made of the sets' contents, since their numbers depend on the order of the input.
void Census::finish(Ties& ties) const {
  if (ties.empty()) return;
  const auto keyOf = [&](SetId id) -> const std::string& { return sets_[id].key; };
  std::ranges::sort(ties.sets, {}, keyOf);
  ties.sets.erase(std::ranges::unique(ties.sets).begin(), ties.sets.end());
  std::vector<std::string> parts;
  parts.reserve(ties.sets.size() + ties.rules.size());
  for (const SetId id : ties.sets) parts.push_back(keyOf(id));
  for (Rule& rule : ties.rules) {
    rule.isMember = std::ranges::count(ties.sets, rule.set) > 0;
    parts.push_back(fmt::format("{} {} {} {} {} {} {}", static_cast<int>(rule.kind),
                                keyOf(rule.set), rule.topologyKey, rule.maxSkew, rule.minDomains,
                                rule.honoursAffinity, rule.honoursTaints));
  }
  std::ranges::sort(parts);
  ties.key = fmt::format("{}", fmt::join(parts, ";"));
}

void Census::add(SetId id, std::size_t node, std::int64_t count) {
  Counts& counts = sets_[id].counts;
  counts[node] += count;
  if (counts[node] == 0) counts.erase(node);
}

}  // namespace gpuscale::estimator
