#include <algorithm>

#include "base/text.h"
#include "kube/codec/parts.h"

namespace gpuscale::kube {

void decodeBody(const Field& field, PersistentVolume& volume) {
  const Field spec = field["spec"];
  volume.nodes = spec["nodeAffinity"]["required"]["nodeSelectorTerms"].each(decodeTerm);
  volume.claim = {spec["claimRef"]["namespace"].stringOr(""),
                  spec["claimRef"]["name"].stringOr("")};
  // An older volume has its zones in a label, as "a__b".
  for (const char* key : {kZoneLabel, "failure-domain.beta.kubernetes.io/zone"}) {
    const std::string* zones = volume.meta.labels.find(key);
    if (zones != nullptr && volume.nodes.empty())
      volume.nodes = {{{{.key = kZoneLabel, .values = split(*zones, '_')}}}};
  }
}

void encodeBody(const PersistentVolume& volume, Value& out) {
  const Value required =
      Value::map({{"nodeSelectorTerms", Value::listOf(volume.nodes, encodeTerm)}}).withoutEmpty();
  out.add("spec", Value::map({{"nodeAffinity", Value::map({{"required", required}}).withoutEmpty()},
                              {"claimRef", Value::map({{"namespace", volume.claim.ns},
                                                       {"name", volume.claim.name}})
                                               .withoutEmpty()}})
                      .withoutEmpty());
}

void decodeBody(const Field& field, PersistentVolumeClaim& claim) {
  const Field spec = field["spec"];
  claim.volumeName = spec["volumeName"].stringOr("");
  if (const Field name = spec["storageClassName"]) claim.storageClass = name.string();
  claim.isForManyNodes =
      std::ranges::any_of(spec["accessModes"].strings(),
                          [](const std::string& mode) { return mode.ends_with("Many"); });
  for (const Field& mode : spec["accessModes"].items()) {
    if (mode.string() == "ReadWriteOncePod") warnIfPresent(mode, "ReadWriteOncePod");
  }
}

void encodeBody(const PersistentVolumeClaim& claim, Value& out) {
  Value spec = Value::map(
      {{"accessModes", Value::list({claim.isForManyNodes ? "ReadWriteMany" : "ReadWriteOnce"})}});
  if (!claim.volumeName.empty()) spec.add("volumeName", claim.volumeName);
  if (claim.storageClass) spec.add("storageClassName", *claim.storageClass);
  out.add("spec", std::move(spec));
}

void decodeBody(const Field& field, StorageClass& storageClass) {
  storageClass.allowedTopologies = field["allowedTopologies"].each([](const Field& term) {
    return NodeSelectorTerm{
        term["matchLabelExpressions"]
            .required("a list of keys, each with its values")
            .each([](const Field& test) {
              return Requirement{.key = test["key"].string(),
                                 .values = test["values"].required("a list of zones").strings()};
            })};
  });
  if (const Field provisioner = field["provisioner"];
      provisioner.stringOr("") == "kubernetes.io/no-provisioner") {
    provisioner.warn(
        "matching an unbound claim to a free PersistentVolume is not modelled; such a claim gets "
        "a new one where its pod lands");
  }
  if (const Field mode = field["volumeBindingMode"];
      mode.oneOf({"", "Immediate", "WaitForFirstConsumer"}) == "Immediate") {
    mode.warn(
        "Immediate binding is not modelled; a new claim's zone is chosen by its first pod, as "
        "under WaitForFirstConsumer");
  }
}

void encodeBody(const StorageClass& storageClass, Value& out) {
  out.add("allowedTopologies",
          Value::listOf(storageClass.allowedTopologies, [](const NodeSelectorTerm& term) {
            return Value::map(
                {{"matchLabelExpressions", Value::listOf(term.labels, [](const Requirement& test) {
                    return Value::map({{"key", test.key},
                                       {"values", Value::listOf(test.values, std::identity())}});
                  })}});
          }));
}

}  // namespace gpuscale::kube
