#include "kwok/leader_election.h"

#include <fmt/format.h>

#include "base/log.h"

namespace gpuscale::kwok {

LeaderElection::LeaderElection(Clock& clock, Cluster& cluster, ElectionOptions options,
                               std::function<void(bool)> onChange)
    : clock_(&clock),
      cluster_(&cluster),
      options_(std::move(options)),
      onChange_(std::move(onChange)),
      next_(clock, [this] { look(); }),
      deadline_(clock, [this] { stepDownIfLate(); }) {
  next_.runBy(clock.now());
}

void LeaderElection::resign(const Done& done) {
  hasResigned_ = true;
  next_.cancel();
  deadline_.cancel();
  if (std::exchange(leadsUntil_, Time::min()) <= clock_->now()) return done({});
  // It is read afresh, as a renewal may have been on its way.
  const auto release = [this, done](const Status& status, const kube::ObjectPtr& found) {
    if (!status.ok() || kube::as<kube::Lease>(found)->holder != options_.identity)
      return done(status);
    const auto freed = kube::copyOf(*kube::as<kube::Lease>(found));
    freed->holder.clear();
    cluster_->update(found, freed, Cluster::Part::kMetadataAndSpec, statusOnly(done));
  };
  cluster_->get(kube::Kind::kLease, options_.lease, lifetime_.guard(release));
}

void LeaderElection::look() {
  const auto take = [this](const Status& status, const kube::ObjectPtr& found) {
    if (hasResigned_) return;
    if (!status.ignoringNotFound().ok()) return lookAgain(status);
    consider(kube::as<kube::Lease>(found));
  };
  cluster_->get(kube::Kind::kLease, options_.lease, lifetime_.guard(take));
}

void LeaderElection::consider(const std::shared_ptr<const kube::Lease>& lease) {
  const Time now = clock_->now();
  // One that was deleted counts as unchanged, since its holder may not know yet.
  if (lease && (!seen_ || seen_->meta.resourceVersion != lease->meta.resourceVersion))
    seenSince_ = now;
  const auto last = lease ? lease : seen_;
  const bool isTaken = last && !last->holder.empty() && last->holder != options_.identity &&
                       now < seenSince_ + std::chrono::seconds(last->durationSeconds);
  seen_ = isTaken ? last : lease;
  if (!isTaken) return claim();
  leadsUntil_ = Time::min();
  stepDownIfLate();
  lookAgain({});
}

void LeaderElection::claim() {
  const Time sent = clock_->now();
  const auto ours = seen_ ? kube::copyOf(*seen_) : std::make_shared<kube::Lease>();
  ours->meta.ns = options_.lease.ns;
  ours->meta.name = options_.lease.name;
  ours->holder = options_.identity;
  ours->durationSeconds = options_.leaseDuration / std::chrono::seconds(1);
  ours->renewed = sent;
  const Reply written = statusOnly(lifetime_.guard([this, sent](const Status& status) {
    if (hasResigned_) return;
    stepDownIfLate();
    lookAgain(status);
    if (!status.ok()) return;
    leadsUntil_ = sent + options_.leaseDuration * 2 / 3;
    deadline_.runBy(leadsUntil_);
    if (leads() && !std::exchange(wasLeading_, true)) onChange_(true);
  }));
  if (seen_) {
    cluster_->update(seen_, ours, Cluster::Part::kMetadataAndSpec, written);
  } else {
    cluster_->create(ours, written);
  }
}

void LeaderElection::stepDownIfLate() {
  if (leads()) {
    deadline_.runBy(leadsUntil_);
  } else if (std::exchange(wasLeading_, false)) {
    onChange_(false);
  }
}

void LeaderElection::lookAgain(const Status& status) {
  const bool isProblem = !status.ok() && status.code != Status::Code::kConflict &&
                         status.code != Status::Code::kAlreadyExists;
  if (isProblem && status.message != lastProblem_) {
    log::warning(fmt::format("cannot use the Lease {}, and will try again: {}",
                             options_.lease.toString(), status.message));
  }
  lastProblem_ = isProblem ? status.message : "";
  next_.runBy(clock_->now() + options_.leaseDuration / 5);
}

}  // namespace gpuscale::kwok
