#pragma once

#include <map>
#include <set>
#include <string>

#include "kwok/slice_publisher.h"
#include "provider/instances/pool.h"

namespace gpuscale::provider {

/// The autoscaler strips such a taint from its copy of a priming node.
inline constexpr const char* kPrimingTaint =
    "status-taint.cluster-autoscaler.kubernetes.io/gpuscale-primer";

bool isPrimer(const kube::Node& node);

/// Lets a stock cluster-autoscaler grow a DRA group from zero.
///
/// The protocol's template has no slices. But the autoscaler prefers a real node as a template, and
/// remembers it, slices and all, for as long as it runs. So each autoscaler that connects is shown
/// one tainted node of each DRA group for a few of its loops, and then those nodes are deleted.
///
/// What an autoscaler is shown changes only at its Refresh, so it holds for a whole loop. Other
/// callers never see these nodes counted.
class Primer {
 public:
  Primer(kwok::Clock& clock, kwok::Cluster& cluster, kwok::SlicePublisher& slices);

  /// Deletes the priming nodes of an earlier run. From now on it primes `pools`, which outlive it.
  void start(std::vector<const Pool*> pools);

  /// `caller` names one connection. A new one may be an autoscaler that has lost its memory.
  void onRefresh(const std::string& caller);

  /// True while `caller` must count the priming node in the pool's sizes, and map it to the pool.
  [[nodiscard]] bool shows(const std::string& caller, const Pool& pool) const;

  /// The pool that has a priming node with this providerID, if `caller` is shown it. Else null.
  [[nodiscard]] const Pool* shownOwnerOf(const std::string& caller,
                                         std::string_view providerId) const;

  /// True if no caller is yet to be primed, and the priming nodes are gone.
  [[nodiscard]] bool isIdle() const;

  /// Takes what a SlicePublisher reports.
  void onPublished(const kube::Node& node);

 private:
  struct Caller {
    Time firstHeard;
    Time lastHeard;
    std::set<const Pool*> unprimed;
    std::map<const Pool*, int> shown;  // With the loops that are left.
  };

  void onNode(const kube::NodePtr& before, const kube::NodePtr& after);
  void advance(Caller& caller, Time now);
  void forgetTheSilent();
  [[nodiscard]] const Pool* poolOf(const std::string& nodeName) const;
  [[nodiscard]] bool isNeeded(const Pool* pool) const;
  void markAll();
  void step(const std::string& nodeName, const kwok::Done& done);

  kwok::Clock* clock_;
  kwok::Cluster* cluster_;
  kwok::SlicePublisher* slices_;
  bool isStarted_ = false;
  std::vector<const Pool*> pools_;
  std::set<std::string> existing_;  // The priming nodes in the cluster.
  std::map<const Pool*, Time> completeSince_;
  std::map<std::string, Caller> callers_;
  kwok::Timer sweep_;
  kwok::Reconciler<std::string> nodes_;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::provider
