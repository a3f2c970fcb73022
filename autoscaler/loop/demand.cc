#include "autoscaler/loop/demand.h"

#include <algorithm>
#include <iterator>

namespace gpuscale::autoscaler {
namespace {

using namespace std::chrono_literals;
using estimator::Demand;
using estimator::RoundRobin;

/// When the pod is old enough to buy a node for. Its annotation can only make that later.
Time countsFrom(const kube::Pod& pod, Duration delay) {
  const std::string* own =
      pod.meta.annotations.find("cluster-autoscaler.kubernetes.io/pod-scale-up-delay");
  if (own != nullptr) delay = std::max(delay, parseDuration(*own).value_or(delay));
  return delay == Duration::zero() ? Time::min() : pod.meta.created + delay + Duration(1);
}

Time endOfBatchingWait(const std::vector<Demand>& demands) {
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
  const auto place = [&](const Demand& pods) {
    return totalOf(dealer.place(snapshot, pods, RoundRobin::Onto::kAnyNode));
  };
  UnmetDemand unmet;
  for (const estimator::Resident& resident : displaced) {
    const Demand pod{snapshot.shapeOf(*resident.pod), 1, resident.pod};
    if (place(pod) == 0) unmet.demands.push_back(pod);
  }
  for (const auto& [rank, batch] : context.state.unschedulable().batches()) {
    // A pod that has been given its devices is about to be bound.
    const auto needsNode = [&](const kube::PodPtr& pod) { return !snapshot.hasDevices(*pod); };
    const std::int64_t count = batch.shape->hasClaims ? std::ranges::count_if(batch.pods, needsNode)
                                                      : std::ssize(batch.pods);
    // The oldest get the room that there is. So the sample of the rest is the oldest of the rest.
    const std::int64_t served =
        std::ssize(batch.pods) - count + place({batch.shape, count, *batch.pods.begin()});
    Demand rest{batch.shape};
    for (auto pod = std::next(batch.pods.begin(), served); pod != batch.pods.end(); ++pod) {
      if (const Time from = countsFrom(**pod, settings.newPodDelay); from > now) {
        context.pacer.runFrom(from);
      } else if (rest.count++ == 0) {
        rest.sample = *pod;
      }
    }
    if (rest.count > 0) unmet.demands.push_back(std::move(rest));
  }
  for (Demand& demand : unmet.demands) demand.obstacle = snapshot.obstacleTo(*demand.shape);
  if (settings.waitsForMorePods) unmet.actFrom = endOfBatchingWait(unmet.demands);
  return unmet;
}

}  // namespace gpuscale::autoscaler
