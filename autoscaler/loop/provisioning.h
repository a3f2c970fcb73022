#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "autoscaler/loop/backoffs.h"
#include "autoscaler/loop/readiness.h"

namespace gpuscale::autoscaler {

/// Follows each scale-up from its request until its nodes are ready, or it has failed: what is on
/// its way, what is to be given up, and which groups are not to be asked just now.
///
/// Under `stock` this is cluster-autoscaler's ClusterStateRegistry. `best` backs a group off for
/// every failure, and does not keep a node that never started.
class Provisioning {
 public:
  Provisioning(Context& context, const Readiness& readiness)
      : context_(&context), readiness_(&readiness), backoffs_(context) {}

  /// Asks for more nodes.
  void grow(provider::Pool& pool, std::int64_t nodes);

  /// While a call is under way the targets are out of date, and nothing must be decided.
  [[nodiscard]] bool isCalling() const { return calls_ > 0; }

  /// The start of a loop: takes stock, backs off the groups that have failed, and has their failed
  /// instances deleted. If isCalling() after that, the loop runs again once those calls end.
  void update(Time now);

  /// In a forked snapshot, puts a finished node in place of each that is asked for and not yet
  /// ready, so that nothing is bought twice. Returns the size of the cluster with them.
  std::int64_t imagineUpcomingNodes(Time now);

  /// Empty if the group may be asked to grow.
  [[nodiscard]] std::string whyUnavailable(const provider::Pool& pool, Time now) const;

  [[nodiscard]] const Backoffs& backoffs() const { return backoffs_; }
  /// How often a group was backed off, or had instances given up.
  [[nodiscard]] std::int64_t failures() const { return backoffs_.count() + cleanUps_; }

 private:
  struct Request {
    std::int64_t increase = 0;
    Time deadline;
  };

  struct Absent {
    Time since;
    bool hasFailed = false;
  };

  /// One group, as of the last update().
  struct Group {
    std::optional<Request> request;
    std::map<std::int64_t, Absent> absent;
    std::vector<std::int64_t> overdue;  // Those of them that have had their time, in order.
    Readiness::Unready unready;

    [[nodiscard]] std::int64_t upcoming() const {
      return std::ssize(absent) - std::ssize(overdue) + std::ssize(unready.starting);
    }
    /// Those of the upcoming ones that have an error.
    [[nodiscard]] std::int64_t failedInTime() const;
  };

  [[nodiscard]] bool isStock() const {
    return context_->settings.policy() == estimator::Policy::kStock;
  }
  void findAbsent(const provider::Pool& pool, Group& group, Time now) const;
  void checkDeadline(provider::Pool& pool, Group& group, Time now);
  void checkErrors(const provider::Pool& pool, Group& group);
  void cleanUp(provider::Pool& pool, const Group& group, Time now);
  void callAndRerun(provider::Pool& pool, std::string_view rpc,
                    const std::function<void(kwok::Done)>& resize);

  Context* context_;
  const Readiness* readiness_;
  Backoffs backoffs_;
  std::map<const provider::Pool*, Group> groups_;
  std::int64_t calls_ = 0;
  std::int64_t cleanUps_ = 0;
  bool isRerun_ = false;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::autoscaler
