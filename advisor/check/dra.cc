#include <algorithm>

#include <fmt/format.h>

#include "advisor/check/traps.h"
#include "base/error.h"
#include "base/text.h"
#include "estimator/filters.h"
#include "kube/devices/layout.h"

namespace gpuscale::advisor {
namespace {

using provider::NodeGroup;

/// From this release on, the gates of DRA that gpuscale's groups may need are on by default.
constexpr std::int64_t kGatesOnFrom = 36;

bool isGateOn(const Setup& setup, const std::string& gate) {
  bool isOn = setup.autoscalerVersion.minor >= kGatesOnFrom;
  for (const std::string& list : setup.valuesOfFlag(kGatesFlag)) {
    for (const std::string& setting : split(list, ',')) {
      if (setting.starts_with(gate + '='))
        isOn = parseBoolean(setting.substr(gate.size() + 1)).value_or(isOn);
    }
  }
  return isOn;
}

/// The autoscaler, the API server and the scheduler each have their own copy of a gate.
void checkGate(const Setup& setup, const std::string& gate, const std::string& subject,
               Findings& findings) {
  if (!isGateOn(setup, gate)) {
    findings.trap("FeatureGateOff", subject,
                  fmt::format("it needs the gate {}, which is off in this cluster-autoscaler {}",
                              gate, setup.autoscalerVersion.toString()),
                  fmt::format("give the autoscaler --feature-gates={}=true", gate));
  }
  if (setup.kubeVersion.minor >= kGatesOnFrom) return;
  findings.note("ClusterGateNeeded", subject,
                fmt::format("it needs the gate {}, which Kubernetes {} has off by default; an API "
                            "server then drops its fields without a word",
                            gate, setup.kubeVersion.toString()),
                "turn the gate on in the API server and the scheduler");
}

void checkCounterLayout(const Setup& setup, const NodeGroup& group, Findings& findings) {
  const auto keepsApart = [](kube::Version version) { return version.minor >= 35; };
  if (!hasCounters(group) || keepsApart(setup.kubeVersion) == keepsApart(setup.autoscalerVersion))
    return;
  const auto where = [&](kube::Version version) {
    return keepsApart(version) ? "in slices of their own" : "in their devices' slice";
  };
  findings.trap(
      "UnreadableSlices", subjectOf(group),
      fmt::format("Kubernetes {} has counter sets {}, and cluster-autoscaler {} reads them "
                  "only {}, so it never grows the group for a claim",
                  setup.kubeVersion.toString(), where(setup.kubeVersion),
                  setup.autoscalerVersion.toString(), where(setup.autoscalerVersion)),
      "run both at 1.34 or both later, or use static MIG profiles, which have no counters");
}

void checkSlices(const Setup& setup, const NodeGroup& group, Findings& findings) {
  std::size_t slices = 0;
  try {
    slices =
        group.makeDevices(setup.kubeVersion, gpu::NodeDevices::Uuids::kShared).slicesFor("").size();
  } catch (const InputError& error) {
    findings.trap("SlicesRefused", subjectOf(group), error.what(),
                  "use a later Kubernetes, or offer the cards through the device plugin");
    return;
  }
  checkCounterLayout(setup, group, findings);
  if (slices > group.pools.size() && setup.options.autoscalerVersion.ends_with("1.35.0")) {
    findings.trap("PoolsFlap", subjectOf(group),
                  "a pool has several slices, and cluster-autoscaler 1.35.0 compares only the last "
                  "that it lists with the template's, so nodes turn unready at random",
                  "use 1.35.1 or later");
  }
  for (const gpu::DevicePool& pool : group.pools) {
    for (const std::string& gate : kube::gatesThatDropped(pool.content, {}))
      checkGate(setup, gate, subjectOf(group), findings);
  }
}

/// True if a group can take the pod, and each that can has devices in place of a resource of it.
bool reliesOnExtendedResourceClaims(const Setup& setup, const estimator::Shape& shape) {
  bool fits = false;
  for (const estimator::Offer& offer : setup.offers()) {
    if (estimator::capacityOf(offer.fresh, shape, 1) == 0) continue;
    const auto isServed = [&](const estimator::ExtendedResource& resource) {
      return offer.fresh.room.isServedByDevices(shape, resource.id);
    };
    if (std::ranges::none_of(shape.extended, isServed)) return false;
    fits = true;
  }
  return fits;
}

void checkExtendedResourceClaims(const Setup& setup, Findings& findings) {
  const auto subjects = setup.subjectsByDemand();
  for (std::size_t i = 0; i < subjects.size(); ++i) {
    if (!reliesOnExtendedResourceClaims(setup, *setup.question.errand.demands[i].shape)) continue;
    for (const std::string& subject : subjects[i]) {
      checkGate(setup, "DRAExtendedResource", subject, findings);
      findings.note(
          "UtilizationMisread", subject,
          "DRA devices stand for its extended resource, and the autoscaler overlooks such "
          "claims, so a node that is full of its pods reads as idle",
          "ask for the devices with a ResourceClaimTemplate");
    }
  }
}

}  // namespace

void checkDevices(const Setup& setup, Findings& findings) {
  const bool isOn = setup.isFlagOn(kDraFlag, setup.autoscalerVersion.minor >= 35);
  const std::string cure = fmt::format("give the autoscaler --{}=true", kDraFlag);
  if (!isOn && setup.autoscalerVersion.minor >= 36) {
    findings.trap("DraDisabled", fmt::format("--{}", kDraFlag),
                  "from 1.36 the autoscaler does not start with this flag off", cure);
  }
  for (const NodeGroup& group : setup.groups->groups) {
    if (group.pools.empty()) continue;
    if (!isOn) {
      findings.trap("DraDisabled", subjectOf(group),
                    "it has DRA devices, and this autoscaler sees neither slices nor claims", cure);
    }
    checkSlices(setup, group, findings);
    if (group.minSize > 0) continue;
    findings.note(
        "DraFromZero", subjectOf(group),
        "the protocol's template has no slices, so the autoscaler grows an empty DRA group "
        "only if it has seen one of its nodes since it started",
        "leave the priming of `gpuscale serve` on; with another provider, keep a minSize of 1");
  }
  checkExtendedResourceClaims(setup, findings);
}

}  // namespace gpuscale::advisor
