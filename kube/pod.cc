#include "kube/pod.h"

#include <algorithm>

namespace gpuscale::kube {
namespace {

/// A limit with no request stands for one.
ResourceList requestsOf(const Container& container) {
  ResourceList requests = container.resources.requests;
  requests.insert(container.resources.limits.begin(), container.resources.limits.end());
  return requests;
}

/// The most that is needed at one time: by an init container beside the sidecars that started
/// before it, or by the app containers beside all sidecars.
ResourceList containerTotals(const PodSpec& spec) {
  ResourceList running;
  ResourceList peak;
  for (const Container& container : spec.initContainers) {
    ResourceList needed = requestsOf(container);
    addTo(needed, running);
    raiseTo(peak, needed);
    if (container.isSidecar) running = std::move(needed);
  }
  for (const Container& container : spec.containers) addTo(running, requestsOf(container));
  raiseTo(peak, running);
  return peak;
}

}  // namespace

ResourceList PodSpec::totalRequests() const {
  ResourceList total = containerTotals(*this);
  for (const auto& [name, limit] : resources.limits) {
    // The pod's limit stands in only where no container asks. Huge pages can't be overcommitted.
    if (isHugePages(name) || (worksAtPodLevel(name) && !total.contains(name))) total[name] = limit;
  }
  for (const auto& [name, request] : resources.requests) {
    if (worksAtPodLevel(name)) total[name] = request;
  }
  addTo(total, overhead);
  return total;
}

bool Pod::isUnschedulable() const {
  const Condition* scheduled = findCondition(conditions, "PodScheduled");
  return !isBound() && scheduled != nullptr && scheduled->status == "False" &&
         scheduled->reason == "Unschedulable";
}

bool Pod::isDaemonSetPod() const {
  const OwnerReference* owner = controller();
  return (owner != nullptr && owner->kind == "DaemonSet") ||
         meta.annotations.get("cluster-autoscaler.kubernetes.io/daemonset-pod") == "true";
}

Key Pod::claimKeyOf(const PodClaim& claim) const {
  return {meta.ns, claim.isTemplate ? std::string(generatedClaims.get(claim.name)) : claim.source};
}

bool Pod::sharesClaim(std::string_view name) const {
  return std::ranges::any_of(spec->claims, [&](const PodClaim& claim) {
    return !claim.isTemplate && claim.source == name;
  });
}

std::vector<Key> Pod::claimKeys() const {
  std::vector<Key> keys;
  for (const PodClaim& claim : spec->claims) {
    if (Key key = claimKeyOf(claim); !key.name.empty()) keys.push_back(std::move(key));
  }
  if (const std::string* name = generatedClaims.find(kExtendedResourceClaim)) {
    keys.push_back({meta.ns, *name});
  }
  return keys;
}

bool Pod::isMirror() const {
  return meta.annotations.contains("kubernetes.io/config.mirror");
}

}  // namespace gpuscale::kube
