#include <fmt/format.h>

#include "kube/codec/parts.h"

namespace gpuscale::kube {
namespace {

Value encodeSelector(const std::optional<Selector>& selector) {
  return selector ? Value::map({{"matchExpressions", encodeRequirements(*selector)}}) : Value();
}

/// The fields that a term and a spread constraint have in common.
AffinityTerm decodePods(const Field& field) {
  AffinityTerm term{
      .topologyKey =
          field["topologyKey"].required("a node label such as kubernetes.io/hostname").string(),
      .matchLabelKeys = field["matchLabelKeys"].strings()};
  if (const Field selector = field["labelSelector"]) term.selector = decodeLabelSelector(selector);
  return term;
}

AffinityTerm decodeAffinityTerm(const Field& field) {
  field.warnOfKeysOtherThan({"topologyKey", "labelSelector", "namespaces", "namespaceSelector",
                             "matchLabelKeys", "mismatchLabelKeys"});
  AffinityTerm term = decodePods(field);
  term.namespaces = field["namespaces"].strings();
  term.mismatchLabelKeys = field["mismatchLabelKeys"].strings();
  if (const Field selector = field["namespaceSelector"]) {
    for (const Requirement& requirement :
         term.namespaceSelector.emplace(decodeLabelSelector(selector))) {
      if (requirement.key == kNamespaceNameLabel) continue;
      selector.warn(
          fmt::format("a namespace is taken to have no label but {}", kNamespaceNameLabel));
    }
  }
  return term;
}

Value encodeAffinityTerm(const AffinityTerm& term) {
  const auto strings = [](const std::vector<std::string>& list) {
    return Value::listOf(list, std::identity());
  };
  return Value::map({{"topologyKey", term.topologyKey},
                     {"labelSelector", encodeSelector(term.selector)},
                     {"namespaces", strings(term.namespaces)},
                     {"namespaceSelector", encodeSelector(term.namespaceSelector)},
                     {"matchLabelKeys", strings(term.matchLabelKeys)},
                     {"mismatchLabelKeys", strings(term.mismatchLabelKeys)}})
      .withoutEmpty();
}

std::vector<AffinityTerm> decodeAffinityTerms(const Field& affinity, const char* key) {
  const Field field = affinity[key];
  field.warnOfKeysOtherThan({kRequired, kPreferred});
  warnIfPresent(field[kPreferred],
                fmt::format("a preferred {}, which only sways the scheduler's scores,", key));
  return field[kRequired].each(decodeAffinityTerm);
}

void decodeSpread(const Field& field, PodSpec& spec) {
  field.warnOfKeysOtherThan({"topologyKey", "labelSelector", "maxSkew", "minDomains",
                             "whenUnsatisfiable", "nodeAffinityPolicy", "nodeTaintsPolicy",
                             "matchLabelKeys"});
  const Field when = field["whenUnsatisfiable"];
  if (when.oneOf({"", "DoNotSchedule", "ScheduleAnyway"}) == "ScheduleAnyway") {
    return warnIfPresent(
        when, "a topology spread with ScheduleAnyway, which only sways the scheduler's scores,");
  }
  spec.spread.push_back({decodePods(field), field["maxSkew"].integer(1),
                         field["minDomains"].integerOr(1, 1),
                         field["nodeAffinityPolicy"].oneOf({"", "Honor", "Ignore"}) != "Ignore",
                         field["nodeTaintsPolicy"].oneOf({"", "Honor", "Ignore"}) == "Honor"});
}

Value encodeSpread(const SpreadConstraint& constraint) {
  Value out = encodeAffinityTerm(constraint.pods);
  out.add("maxSkew", constraint.maxSkew);
  out.add("minDomains", constraint.minDomains);
  out.add("whenUnsatisfiable", "DoNotSchedule");
  out.add("nodeAffinityPolicy", constraint.honoursAffinity ? "Honor" : "Ignore");
  out.add("nodeTaintsPolicy", constraint.honoursTaints ? "Honor" : "Ignore");
  return out;
}

void decodePorts(const Field& container, bool hostNetwork, PodSpec& spec) {
  constexpr std::int64_t kLastPort = 65535;
  for (const Field& port : container["ports"].items()) {
    std::int64_t number = port["hostPort"].integerOr(0, 0, kLastPort);
    if (number == 0 && hostNetwork) number = port["containerPort"].integerOr(0, 0, kLastPort);
    const std::string ip = port["hostIP"].stringOr("");
    const std::string protocol = port["protocol"].oneOf({"", "TCP", "UDP", "SCTP"});
    if (number != 0)
      spec.hostPorts.push_back(
          {number, protocol.empty() ? "TCP" : protocol, ip == "0.0.0.0" ? "" : ip});
  }
}

void decodeVolume(const Field& volume, PodSpec& spec) {
  const std::string name = volume["name"].stringOr("");
  const Field emptyDir = volume["emptyDir"];
  if (volume["hostPath"] || (emptyDir && emptyDir["medium"].stringOr("") != "Memory")) {
    spec.localVolumes.push_back(name);
  } else if (const Field claim = volume["persistentVolumeClaim"]) {
    spec.volumes.push_back({name, PodVolume::Source::kNamed, claim["claimName"].string()});
  } else if (const Field ephemeral = volume["ephemeral"]) {
    spec.volumes.push_back(decodeVolumeTemplate(ephemeral["volumeClaimTemplate"], name,
                                                PodVolume::Source::kEphemeral));
  }
}

}  // namespace

PodVolume decodeVolumeTemplate(const Field& field, const std::string& name,
                               PodVolume::Source source) {
  const Field storageClass = field["spec"]["storageClassName"];
  return {name, source, "", storageClass ? std::optional(storageClass.string()) : std::nullopt};
}

Value encodeVolumeTemplate(const PodVolume& volume) {
  Value spec = Value::map();
  if (volume.storageClass) spec.add("storageClassName", *volume.storageClass);
  return spec;
}

void decodePlacement(const Field& field, PodSpec& spec) {
  spec.podAffinity = decodeAffinityTerms(field["affinity"], "podAffinity");
  spec.podAntiAffinity = decodeAffinityTerms(field["affinity"], "podAntiAffinity");
  for (const Field& constraint : field["topologySpreadConstraints"].items())
    decodeSpread(constraint, spec);
  const bool hostNetwork = field["hostNetwork"].booleanOr(false);
  for (const Field& container : field["containers"].items())
    decodePorts(container, hostNetwork, spec);
  for (const Field& container : field["initContainers"].items()) {
    if (container["restartPolicy"].stringOr("") == "Always")
      decodePorts(container, hostNetwork, spec);
  }
  for (const Field& volume : field["volumes"].items()) decodeVolume(volume, spec);
}

void encodePlacement(const PodSpec& spec, Value& out) {
  for (const auto& [key, terms] :
       {std::pair("podAffinity", &spec.podAffinity), {"podAntiAffinity", &spec.podAntiAffinity}}) {
    if (!terms->empty())
      out.entry("affinity").entry(key).add(kRequired, Value::listOf(*terms, encodeAffinityTerm));
  }
  out.add("topologySpreadConstraints", Value::listOf(spec.spread, encodeSpread));
  Value volumes = Value::listOf(spec.localVolumes, [](const std::string& name) {
    return Value::map({{"name", name}, {"emptyDir", Value::map()}});
  });
  for (const PodVolume& volume : spec.volumes) {
    Value entry = Value::map({{"name", volume.name}});
    if (volume.source == PodVolume::Source::kNamed) {
      entry.entry("persistentVolumeClaim").add("claimName", volume.claimName);
    } else {
      entry.entry("ephemeral")
          .entry("volumeClaimTemplate")
          .add("spec", encodeVolumeTemplate(volume));
    }
    if (volume.source != PodVolume::Source::kStatefulSet) volumes.push(std::move(entry));
  }
  out.add("volumes", std::move(volumes));
}

Value encodeHostPorts(const std::vector<HostPort>& ports) {
  return Value::listOf(ports, [](const HostPort& port) {
    return Value::map({{"containerPort", port.port},
                       {"hostPort", port.port},
                       {"protocol", port.protocol},
                       {"hostIP", port.ip}})
        .withoutEmpty();
  });
}

}  // namespace gpuscale::kube
