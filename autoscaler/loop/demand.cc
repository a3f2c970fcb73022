#include "autoscaler/loop/demand.h"

#include <algorithm>
#include <iterator>

#include "autoscaler/errand_builder.h"
#include "estimator/devices/device_book.h"

namespace gpuscale::autoscaler {
namespace {

using namespace std::chrono_literals;
using estimator::Demand;
using estimator::RoundRobin;

/// When the pod is old enough to buy a node for. Its annotation can only make that later.
Time countsFrom(const kube::Pod& pod, Duration delay) {
  const std::string* own = pod.meta.annotations.find(kScaleUpDelayAnnotation);
  if (own != nullptr) delay = std::max(delay, parseDuration(*own).value_or(delay));
  return delay == Duration::zero() ? Time::min() : pod.meta.created + delay + Duration(1);
}

/// The pods of `batch` that count, after the `served` oldest. A loop is asked for for the others.
Demand oldEnough(Context& context, const estimator::PendingPods::Batch& batch, std::int64_t served,
                 Time now) {
  Demand rest{batch.shape, std::ssize(batch.pods) - served};
  if (rest.count > 0) rest.sample = *std::next(batch.pods.begin(), served);
  if (context.settings.scaleUp.newPodDelay == Duration::zero() && !context.state.hasDelayedPods())
    return rest;
  auto pod = batch.pods.rbegin();
  for (std::int64_t left = rest.count; left > 0; --left, ++pod) {
    if (const Time from = countsFrom(**pod, context.settings.scaleUp.newPodDelay); from > now) {
      context.pacer.runFrom(from);
      --rest.count;
    } else if (context.state.hasDelayedPods()) {
      rest.sample = *pod;
    } else {
      break;  // All older ones count too.
    }
  }
  return rest;
}

/// `best` waits only while more pods keep coming. At their default rate limit, controllers make one
/// every 50 ms.
Time endOfBestsWait(const std::vector<Demand>& demands, Time lastTurnedDown) {
  Time end = demands.empty() ? Time::min() : lastTurnedDown + 250ms;
  for (const Demand& demand : demands) end = std::min(end, demand.sample->meta.created + 10s);
  return end;
}

Time endOfStocksWait(const std::vector<Demand>& demands) {
  std::optional<Time> oldest;
  std::optional<Time> oldestGpu;
  for (const Demand& demand : demands) {
    const Time created = demand.sample->meta.created;
    oldest = std::min(oldest.value_or(created), created);
    if (demand.shape->wantsGpu) oldestGpu = std::min(oldestGpu.value_or(created), created);
  }
  return std::max(oldest ? *oldest + 2s : Time::min(), oldestGpu ? *oldestGpu + 30s : Time::min());
}

}  // namespace

UnmetDemand findUnmetDemand(Context& context, const std::vector<estimator::Resident>& displaced,
                            Time now) {
  const ScaleUpSettings& settings = context.settings.scaleUp;
  estimator::Snapshot& snapshot = context.state.snapshot();
  RoundRobin dealer;
  const auto place = [&](const Demand& pods) { return totalOf(dealer.place(snapshot, pods)); };
  UnmetDemand unmet;
  for (const estimator::Resident& resident : displaced) {
    const Demand pod{snapshot.shapeOf(*resident.pod), 1, resident.pod};
    if (place(pod) == 0) unmet.demands.push_back(pod);
  }
  for (const auto& [rank, batch] : context.state.unschedulable().batches()) {
    // A pod that has been given its devices is about to be bound.
    const auto needsNode = [&](const kube::PodPtr& pod) { return !snapshot.hasDevices(*pod); };
    const bool mayHaveDevices = batch.shape->hasClaims || !snapshot.devices().servedPods().empty();
    const std::int64_t count =
        mayHaveDevices ? std::ranges::count_if(batch.pods, needsNode) : std::ssize(batch.pods);
    // The oldest get the room that there is. So the sample of the rest is the oldest of the rest.
    const std::int64_t served =
        std::ssize(batch.pods) - count + place({batch.shape, count, *batch.pods.begin()});
    Demand rest = oldEnough(context, batch, served, now);
    if (rest.count > 0) unmet.demands.push_back(std::move(rest));
  }
  for (Demand& demand : unmet.demands) demand.obstacle = snapshot.obstacleTo(*demand.shape);
  if (!settings.waitsForMorePods) return unmet;
  const bool isStock = context.settings.policy() == estimator::Policy::kStock;
  unmet.actFrom = isStock ? endOfStocksWait(unmet.demands)
                          : endOfBestsWait(unmet.demands, context.lastTurnedDown);
  if (unmet.actFrom > now && isStock) context.pacer.runFrom(unmet.actFrom);
  if (unmet.actFrom > now && !isStock) context.pacer.runAt(unmet.actFrom);
  return unmet;
}

estimator::Errand findWholeDemand(Context& context,
                                  const std::vector<estimator::Resident>& displaced, Time now) {
  estimator::Snapshot& snapshot = context.state.snapshot();
  ErrandBuilder builder;
  for (const kube::VolcanoJobPtr& job : context.state.gangs().heldJobs()) {
    for (const kube::VolcanoJob::Task& task : job->tasks) {
      const auto pod = job->makePod(task, 0);
      if (task.replicas > 0 && !context.state.isExpendable(*pod->spec))
        builder.add({snapshot.shapeOf(*pod), task.replicas, pod}, roleOf(*pod));
    }
  }
  for (const estimator::Resident& resident : displaced)
    builder.add({snapshot.shapeOf(*resident.pod), 1, resident.pod}, std::nullopt);
  for (const auto& [rank, batch] : context.state.unschedulable().batches()) {
    for (const kube::PodPtr& pod : batch.pods) {
      if (countsFrom(*pod, context.settings.scaleUp.newPodDelay) <= now &&
          !snapshot.hasDevices(*pod))
        builder.add({batch.shape, 1, pod}, roleOf(*pod));
    }
  }
  estimator::Errand errand;
  std::move(builder).finish(context.state.gangs(), errand);
  return errand;
}

}  // namespace gpuscale::autoscaler
