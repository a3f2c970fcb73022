#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "provider/instances/fleet.h"

namespace gpuscale::provider {

/// What the faults make of one call.
struct CallFault {
  kwok::Status failure;  ///< Unless it is ok, the answer of a call that has no effect.
  Duration delay{};      ///< The answer comes no sooner. The effect does not wait.
};

/// The faults of one group at work. Their schedule is in the group's Record, so they go on from
/// where they were after a restart.
class Injector {
 public:
  Injector(const PoolContext& context, RecordStore& store, Fleet& fleet);

  /// Call it once the Record is open, and whenever it has been replaced.
  void refresh();

  /// The Node of that instance has appeared.
  void onRegistered(std::int64_t number);

  /// Switches a fault on, counting from now, in place of any of its kind that was added so. Fails
  /// with kInvalid if the group can't have it.
  void add(const Fault& fault, kwok::Done done);
  /// Switches off every fault of that kind, also the file's.
  void clear(FaultKind kind, kwok::Done done);

  [[nodiscard]] const FaultSchedule& schedule() const { return store_->record().faults; }

  /// Whoever carries a call asks this first. `rpc` is the protocol's name for it.
  CallFault onCall(std::string_view rpc);

  /// The largest size that the quotas allow for one request. kMaxGroupSize if there is none.
  std::int64_t drawQuota();

  /// Decides the fates of instances that have just been added to `record`.
  void drawFates(Record& record, std::span<const std::int64_t> added) const;
  /// Tells of those fates, once they are stored.
  void reportFates(std::span<const std::int64_t> added) const;

  void report(FaultKind kind, std::int64_t count, std::string message) const {
    context_->report(kind, count, std::move(message), store_->configMap());
  }

 private:
  void edit(RecordStore::Edit change, FaultKind kind, std::string message, kwok::Done done);
  [[nodiscard]] std::optional<FaultKind> drawFate(const Record& record, std::int64_t number,
                                                  std::int64_t held) const;
  void strikeAtStart();
  void preemptLater(std::int64_t number, const kwok::Done& done);
  using Victims = std::function<std::vector<std::int64_t>(Record&)>;
  void preempt(Victims choose, kwok::Done done);

  const PoolContext* context_;
  RecordStore* store_;
  Fleet* fleet_;
  std::int64_t calls_ = 0;
  bool isStriking_ = false;
  kwok::Timer edge_;
  kwok::Reconciler<std::int64_t> losses_;
};

}  // namespace gpuscale::provider
