#include <limits>

#include <fmt/format.h>

#include "base/text.h"
#include "kube/codec/parts.h"

namespace gpuscale::kube {
namespace {

ResourceRequirements decodeRequirementsOfResources(const Field& field) {
  field.warnOfKeysOtherThan({"requests", "limits", "claims"});
  ResourceRequirements resources{decodeResources(field["requests"]),
                                 decodeResources(field["limits"])};
  for (const auto& [name, limit] : resources.limits) {
    const auto request = resources.requests.find(name);
    if (request == resources.requests.end() || request->second == limit) continue;
    if (isExtendedResource(name) || request->second > limit) {
      field["requests"].fail(
          fmt::format("{} is {}; expected {} its limit of {}", name, request->second.toString(),
                      isExtendedResource(name) ? "exactly" : "at most", limit.toString()));
    }
  }
  return resources;
}

Value encodeRequirementsOfResources(const ResourceRequirements& resources) {
  return Value::map({{"requests", encodeResources(resources.requests)},
                     {"limits", encodeResources(resources.limits)}})
      .withoutEmpty();
}

Container decodeContainer(const Field& field) {
  field.warnOfKeysOtherThan({"name",
                             "image",
                             "resources",
                             "args",
                             "command",
                             "env",
                             "envFrom",
                             "imagePullPolicy",
                             "lifecycle",
                             "livenessProbe",
                             "ports",
                             "readinessProbe",
                             "resizePolicy",
                             "restartPolicy",
                             "restartPolicyRules",
                             "securityContext",
                             "startupProbe",
                             "stdin",
                             "stdinOnce",
                             "terminationMessagePath",
                             "terminationMessagePolicy",
                             "tty",
                             "volumeDevices",
                             "volumeMounts",
                             "workingDir"});
  return {field["name"].stringOr(""), field["image"].stringOr(""),
          decodeRequirementsOfResources(field["resources"]),
          field["restartPolicy"].stringOr("") == "Always",
          field["resources"]["claims"].each([](const Field& use) {
            return ClaimUse{use["name"].string(), use["request"].stringOr("")};
          })};
}

Value encodeContainer(const Container& container) {
  Value resources = encodeRequirementsOfResources(container.resources);
  resources.add("claims", Value::listOf(container.claims, [](const ClaimUse& use) {
                  return Value::map({{"name", use.claim}, {"request", use.request}}).withoutEmpty();
                }));
  return Value::map({{"name", container.name},
                     {"image", container.image},
                     {"resources", std::move(resources).withoutEmpty()},
                     {"restartPolicy", container.isSidecar ? "Always" : ""}})
      .withoutEmpty();
}

PodClaim decodePodClaim(const Field& field) {
  const bool isTemplate = field["resourceClaimTemplateName"].hasContent();
  if (isTemplate == field["resourceClaimName"].hasContent()) {
    field.fail("expected either resourceClaimName or resourceClaimTemplateName");
  }
  return {field["name"].required("a name for containers to use").string(),
          field[isTemplate ? "resourceClaimTemplateName" : "resourceClaimName"].string(),
          isTemplate};
}

Value encodePodClaim(const PodClaim& claim) {
  return Value::map(
      {{"name", claim.name},
       {claim.isTemplate ? "resourceClaimTemplateName" : "resourceClaimName", claim.source}});
}

void decodeAffinity(const Field& field, PodSpec& spec) {
  field.warnOfKeysOtherThan({"nodeAffinity", "podAffinity", "podAntiAffinity"});
  const Field affinity = field["nodeAffinity"];
  affinity.warnOfKeysOtherThan({kRequired, kPreferred});
  if (const Field required = affinity[kRequired]) {
    spec.requiredAffinity = required["nodeSelectorTerms"].each(decodeTerm);
    if (spec.requiredAffinity.empty()) required["nodeSelectorTerms"].fail("expected a term");
  }
  spec.preferredAffinity = affinity[kPreferred].each([](const Field& preferred) {
    return PreferredTerm{preferred["weight"].integer(1, 100), decodeTerm(preferred["preference"])};
  });
}

Value encodeAffinity(const PodSpec& spec) {
  const auto encodePreferred = [](const PreferredTerm& preferred) {
    return Value::map({{"weight", preferred.weight}, {"preference", encodeTerm(preferred.term)}});
  };
  const Value terms = Value::listOf(spec.requiredAffinity, encodeTerm);
  const Value affinity =
      Value::map({{kRequired, Value::map({{"nodeSelectorTerms", terms}}).withoutEmpty()},
                  {kPreferred, Value::listOf(spec.preferredAffinity, encodePreferred)}})
          .withoutEmpty();
  return Value::map({{"nodeAffinity", affinity}}).withoutEmpty();
}

void warnOfWhatIsNotModelled(const Field& pod) {
  const Field spec = pod["spec"];
  spec.warnOfKeysOtherThan({"containers",
                            "activeDeadlineSeconds",
                            "affinity",
                            "automountServiceAccountToken",
                            "dnsConfig",
                            "dnsPolicy",
                            "enableServiceLinks",
                            "ephemeralContainers",
                            "hostAliases",
                            "hostIPC",
                            "hostNetwork",
                            "hostPID",
                            "hostUsers",
                            "hostname",
                            "hostnameOverride",
                            "imagePullSecrets",
                            "initContainers",
                            "nodeName",
                            "nodeSelector",
                            "os",
                            "overhead",
                            "preemptionPolicy",
                            "priority",
                            "priorityClassName",
                            "readinessGates",
                            "resourceClaims",
                            "resources",
                            "restartPolicy",
                            "runtimeClassName",
                            "schedulerName",
                            "schedulingGates",
                            "securityContext",
                            "serviceAccount",
                            "serviceAccountName",
                            "setHostnameAsFQDN",
                            "shareProcessNamespace",
                            "subdomain",
                            "terminationGracePeriodSeconds",
                            "tolerations",
                            "topologySpreadConstraints",
                            "volumes"});
  warnIfPresent(spec["activeDeadlineSeconds"], "activeDeadlineSeconds");
  // A pod that a cluster has admitted already carries what its RuntimeClass adds.
  if (!pod["metadata"]["uid"]) warnIfPresent(spec["runtimeClassName"], "runtimeClassName");
  warnOfSchedulingMetadata(pod["metadata"]);
}

}  // namespace

std::shared_ptr<PodSpec> decodePodSpec(const Field& field) {
  const Field spec = field["spec"].required("a pod's spec, with its containers");
  warnOfWhatIsNotModelled(field);
  auto pod = std::make_shared<PodSpec>();
  pod->containers = spec["containers"].each(decodeContainer);
  if (pod->containers.empty()) spec["containers"].failExpecting("at least one container");
  pod->initContainers = spec["initContainers"].each(decodeContainer);
  pod->resources = decodeRequirementsOfResources(spec["resources"]);
  for (const char* list : {"requests", "limits"}) {
    for (const auto& [name, entry] : spec["resources"][list].entries()) {
      if (worksAtPodLevel(name)) continue;
      entry.fail("expected cpu, memory or hugepages; other resources belong to a container");
    }
  }
  pod->overhead = decodeResources(spec["overhead"]);
  pod->claims = spec["resourceClaims"].each(decodePodClaim);
  pod->nodeSelector = selectorFor(decodeStringMap(spec["nodeSelector"]));
  decodeAffinity(spec["affinity"], *pod);
  pod->tolerations = spec["tolerations"].each(decodeToleration);
  pod->priorityClassName = spec["priorityClassName"].stringOr("");
  if (const Field priority = spec["priority"]) {
    pod->priority = priority.integer(std::numeric_limits<std::int32_t>::min());
  }
  pod->gated = spec["schedulingGates"].hasContent();
  if (pod->gated) spec["schedulingGates"].warn("pods with schedulingGates are never scheduled");
  decodePlacement(spec, *pod);
  pod->schedulerName = spec["schedulerName"].stringOr("");
  if (pod->schedulerName == "default-scheduler") pod->schedulerName.clear();
  pod->preempts = spec["preemptionPolicy"].oneOf({"", "PreemptLowerPriority", "Never"}) != "Never";
  pod->readinessGates =
      spec["readinessGates"].each([](const Field& gate) { return gate["conditionType"].string(); });
  pod->terminationGracePeriod =
      std::chrono::seconds(spec["terminationGracePeriodSeconds"].integerOr(30));
  return pod;
}

Value encodePodSpec(const PodSpec& spec, const std::string& nodeName) {
  Value nodeSelector = Value::map();
  for (const Requirement& label : spec.nodeSelector)
    nodeSelector.add(label.key, label.values.at(0));
  const auto encodeGate = [](const std::string& type) {
    return Value::map({{"conditionType", type}});
  };
  Value containers = Value::list();
  for (const Container& container : spec.containers) {
    Value encoded = encodeContainer(container);
    if (containers.items().empty()) encoded.add("ports", encodeHostPorts(spec.hostPorts));
    containers.push(std::move(encoded).withoutEmpty());
  }
  const Value gates = Value::list({Value::map({{"name", "gpuscale/gate"}})});
  Value out = Value::map(
      {{"containers", containers},
       {"initContainers", Value::listOf(spec.initContainers, encodeContainer)},
       {"resources", encodeRequirementsOfResources(spec.resources)},
       {"overhead", encodeResources(spec.overhead)},
       {"resourceClaims", Value::listOf(spec.claims, encodePodClaim)},
       {"nodeName", nodeName},
       {"nodeSelector", nodeSelector},
       {"affinity", encodeAffinity(spec)},
       {"tolerations", Value::listOf(spec.tolerations, encodeToleration)},
       {"priorityClassName", spec.priorityClassName},
       {"priority", spec.priority},
       {"schedulingGates", spec.gated ? gates : Value()},
       {"schedulerName", spec.schedulerName},
       {"preemptionPolicy", spec.preempts ? "" : "Never"},
       {"readinessGates", Value::listOf(spec.readinessGates, encodeGate)},
       {"terminationGracePeriodSeconds", spec.terminationGracePeriod / std::chrono::seconds(1)}});
  encodePlacement(spec, out);
  return std::move(out).withoutEmpty();
}

}  // namespace gpuscale::kube
