#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "estimator/topology/ties.h"
#include "kube/pod.h"

namespace gpuscale::estimator {

struct NodeState;

/// The sets of pods that rules refer to, and how many of each are on each node.
///
/// A set is either the pods that a selector matches, or a mark: the pods that hold a port, or that
/// have an anti-affinity term. The former are counted only from when a pod to be placed needs them.
class Census {
 public:
  /// By the node's place in the Snapshot.
  using Counts = std::map<std::size_t, std::int64_t>;

  /// The marks of a pod that is on a node. Its anti-affinity becomes known to all that it matches.
  Ties marksOf(const std::string& ns, const kube::StringMap& labels, const kube::PodSpec& spec);

  /// All ties of a pod that is to be placed. `sharedVolumes` name unbound zonal claims that other
  /// pods may use too. `nodes` are looked through for the members of a set that is new.
  Ties tiesOf(const std::string& ns, const kube::StringMap& labels, const kube::PodSpec& spec,
              std::span<const std::string> sharedVolumes, std::span<const NodeState> nodes);

  /// Counts pods that come to a node, or with a negative `count` leave it: a bound pod by its
  /// labels and its `marks`, and others by the sets of their ties.
  void count(const kube::Pod& pod, const Ties& marks, std::size_t node, std::int64_t count);
  void count(const Ties& ties, std::size_t node, std::int64_t count);

  [[nodiscard]] const Counts& countsOf(SetId id) const { return sets_[id].counts; }
  /// Rises whenever the ties of a pod could have become other than they were.
  [[nodiscard]] std::uint64_t version() const { return version_; }

 private:
  struct Matcher {
    kube::Selector labels;
    std::vector<std::string> namespaces;
    std::optional<kube::Selector> namespaceSelector;
  };
  struct Set {
    std::string key;
    std::vector<Matcher> matchers;  // All must match. Empty for a mark.
    bool skipsTerminating = false;
    bool isCounted = false;
    std::map<std::string, SetId> repellers;  // By topology key: the pods that keep these away.
    Counts counts;

    [[nodiscard]] bool matches(const std::string& ns, const kube::StringMap& labels) const;
  };

  SetId mark(const std::string& key);
  SetId selected(std::span<const kube::AffinityTerm> terms, const std::string& ns,
                 const kube::StringMap& labels, bool skipsTerminating);
  void startCounting(SetId id, std::span<const NodeState> nodes);
  [[nodiscard]] std::vector<SetId> setsMatching(const std::string& ns,
                                                const kube::StringMap& labels) const;
  void addPortRules(const kube::PodSpec& spec, Ties& ties);
  void finish(Ties& ties) const;
  void add(SetId id, std::size_t node, std::int64_t count);

  std::deque<Set> sets_;
  std::map<std::string, SetId> byKey_;
  /// The selected sets, by a label and a value that their members must have; else in `unindexed_`.
  std::map<std::string, std::map<std::string, std::vector<SetId>>> byLabel_;
  std::vector<SetId> unindexed_;
  std::uint64_t version_ = 0;
};

}  // namespace gpuscale::estimator
