#include <algorithm>
#include <array>

#include "kube/codec/parts.h"

namespace gpuscale::kube {
namespace {

/// In the order of Phase.
constexpr std::array<std::string_view, 5> kPhases = {"Pending", "Running", "Succeeded", "Failed",
                                                     "Unknown"};

Phase decodePhase(const Field& field) {
  const std::string name = field.stringOr("Pending");
  const auto* found = std::ranges::find(kPhases, name);
  if (found == kPhases.end()) field.failExpecting("Pending, Running, Succeeded, Failed or Unknown");
  return static_cast<Phase>(found - kPhases.begin());
}

/// While it is resized in place, a container takes the most of what it asks, was granted and has.
/// What it asks does not count once the node has refused it.
void applyResize(const Field& statuses, bool refused, std::vector<Container>& containers) {
  for (const Field& status : statuses.items()) {
    const auto container =
        std::ranges::find(containers, status["name"].stringOr(""), &Container::name);
    if (container == containers.end() || !status["resources"]) continue;
    ResourceList held = decodeResources(status["resources"]["requests"]);
    raiseTo(held, decodeResources(status["allocatedResources"]));
    if (refused) {
      for (const auto& [name, quantity] : held) container->resources.requests[name] = quantity;
    } else {
      raiseTo(container->resources.requests, held);
    }
  }
}

Value encodeContainerStatus(const Pod& pod, const Container& container, bool isInit) {
  const Value started = encodeTime(pod.started.value_or(Time()));
  const bool initDone = isInit && !container.isSidecar;
  const bool running = !initDone && !pod.isFinished();
  Value state = Value::map({{"running", Value::map({{"startedAt", started}})}});
  if (!running) {
    const Condition* ready = findCondition(pod.conditions, "Ready");
    const bool failed = !initDone && pod.phase == Phase::kFailed;
    const Value ended = initDone || ready == nullptr ? started : encodeTime(ready->lastTransition);
    state = Value::map({{"terminated", Value::map({{"exitCode", failed ? 1 : 0},
                                                   {"reason", failed ? "Error" : "Completed"},
                                                   {"startedAt", started},
                                                   {"finishedAt", ended}})}});
  }
  return Value::map({{"name", container.name},
                     {"image", container.image},
                     {"imageID", ""},
                     {"ready", running || initDone},
                     {"started", running},
                     {"restartCount", 0},
                     {"state", state}});
}

StringMap decodeGeneratedClaims(const Field& status) {
  StringMap::Entries claims;
  for (const Field& entry : status["resourceClaimStatuses"].items()) {
    claims[entry["name"].string()] = entry["resourceClaimName"].stringOr("");
  }
  if (const Field name = status["extendedResourceClaimStatus"]["resourceClaimName"]) {
    claims[kExtendedResourceClaim] = name.string();
  }
  return StringMap(std::move(claims));
}

void encodeGeneratedClaims(const StringMap& claims, Value& status) {
  for (const auto& [name, generated] : claims.entries()) {
    if (name == kExtendedResourceClaim) {
      status.add("extendedResourceClaimStatus", Value::map({{"resourceClaimName", generated}}));
      continue;
    }
    Value& list = status.entry("resourceClaimStatuses");
    if (!list.isList()) list = Value::list();
    list.push(Value::map({{"name", name}, {"resourceClaimName", generated}}));
  }
}

}  // namespace

void decodeBody(const Field& field, Pod& pod) {
  const Field status = field["status"];
  pod.nodeName = field["spec"]["nodeName"].stringOr("");
  pod.phase = decodePhase(status["phase"]);
  pod.conditions = status["conditions"].each(decodeCondition);
  if (const Field started = status["startTime"]) pod.started = started.timestampOr({});
  pod.nominatedNodeName = status["nominatedNodeName"].stringOr("");

  pod.generatedClaims = decodeGeneratedClaims(status);
  std::shared_ptr<PodSpec> spec = decodePodSpec(field);
  const Condition* resize = findCondition(pod.conditions, "PodResizePending");
  const bool refused = resize != nullptr && resize->reason == "Infeasible";
  applyResize(status["containerStatuses"], refused, spec->containers);
  applyResize(status["initContainerStatuses"], refused, spec->initContainers);
  pod.spec = std::move(spec);
}

void encodeBody(const Pod& pod, Value& out) {
  const auto statusesOf = [&](const std::vector<Container>& containers, bool isInit) {
    if (pod.phase == Phase::kPending) return Value();
    return Value::listOf(containers, [&](const Container& container) {
      return encodeContainerStatus(pod, container, isInit);
    });
  };
  out.add("spec", encodePodSpec(*pod.spec, pod.nodeName));
  out.add("status",
          Value::map({{"phase", kPhases.at(static_cast<std::size_t>(pod.phase))},
                      {"conditions", Value::listOf(pod.conditions, encodeCondition)},
                      {"startTime", encodeTime(pod.started.value_or(Time()))},
                      {"nominatedNodeName", pod.nominatedNodeName},
                      {"initContainerStatuses", statusesOf(pod.spec->initContainers, true)},
                      {"containerStatuses", statusesOf(pod.spec->containers, false)}})
              .withoutEmpty());
  encodeGeneratedClaims(pod.generatedClaims, out.entry("status"));
}

}  // namespace gpuscale::kube
