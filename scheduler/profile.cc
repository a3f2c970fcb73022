#include "scheduler/profile.h"

#include "kube/volcano.h"
#include "scheduler/scoring/kube_scorers.h"
#include "scheduler/scoring/volcano_scorers.h"

namespace gpuscale::scheduler {
namespace {

std::string asInPodSpec(const std::string& name) {
  return name == kDefaultSchedulerName ? "" : name;
}

}  // namespace

Profiles::Profiles() {
  set(kDefaultSchedulerName, {.scorers = {{nodeResourcesFit({})},
                                          {balancedAllocation({kube::kCpu, kube::kMemory})},
                                          {taintToleration, kTaintTolerationWeight},
                                          {nodeAffinity, kNodeAffinityWeight}}});
  set(kube::kVolcanoScheduler, {.scorers = nodeOrder({}),
                                .preemption = {.isOn = false},
                                .enqueue = {EnqueuePolicy::kDefaultFactor, true},
                                .isVolcano = true});
}

void Profiles::set(const std::string& name, Profile profile) {
  byName_[asInPodSpec(name)] = std::move(profile);
}

bool Profiles::has(const std::string& name) const {
  return byName_.contains(asInPodSpec(name));
}

const Profile& Profiles::named(const std::string& name) const {
  const auto found = byName_.find(name);
  return found != byName_.end() ? found->second : byName_.at("");
}

}  // namespace gpuscale::scheduler
