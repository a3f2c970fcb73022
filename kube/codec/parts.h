#pragma once

#include "kube/codec/codec.h"
#include "kube/count_or_percent.h"
#include "kube/devices/claim.h"
#include "kube/disruption_budget.h"
#include "kube/node.h"
#include "kube/pod.h"
#include "kube/storage.h"
#include "kube/volcano.h"
#include "kube/workload.h"

/// What the codecs of this folder share. Each `decodeBody` and `encodeBody` handles all of an
/// object but its apiVersion, kind and metadata.
namespace gpuscale::kube {

inline constexpr const char* kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
inline constexpr const char* kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";

/// kubectl's copy of the whole manifest. It is dropped, as it would double a dump's size in memory.
inline constexpr const char* kLastAppliedAnnotation =
    "kubectl.kubernetes.io/last-applied-configuration";

Value encodeResources(const ResourceList& resources);
Value encodeStringMap(const StringMap& map);

/// Null for the epoch, which stands for "unknown".
Value encodeTime(Time time);

/// A quantity that is not negative.
Quantity decodeAmount(const Field& field);

Value encodeTaint(const Taint& taint);
Toleration decodeToleration(const Field& field);
Value encodeToleration(const Toleration& toleration);

NodeSelectorTerm decodeTerm(const Field& field);
Value encodeTerm(const NodeSelectorTerm& term);

Condition decodeCondition(const Field& field);
Value encodeCondition(const Condition& condition);

Selector decodeRequirements(const Field& field);
Value encodeRequirements(const Selector& selector);

/// matchLabels and matchExpressions.
Selector decodeLabelSelector(const Field& field);

CountOrPercent decodeCountOrPercent(const Field& field);
Value encodeCountOrPercent(const CountOrPercent& amount);

/// Warns of `field` if it has content. `what` names it in the message.
void warnIfPresent(const Field& field, std::string_view what);

/// Warns of the labels and annotations by which batch schedulers are told what is not modelled.
void warnOfSchedulingMetadata(const Field& metadata);
/// `name` may be absent.
void warnOfVolcanoQueue(const Field& name);

/// `field` is a pod, or a pod template.
std::shared_ptr<PodSpec> decodePodSpec(const Field& field);
Value encodePodSpec(const PodSpec& spec, const std::string& nodeName);

PodTemplate decodePodTemplate(const Field& field);
Value encodePodTemplate(const PodTemplate& pod);

/// A spec's pod affinity, topology spread, host ports and volumes. The ports are written apart.
void decodePlacement(const Field& field, PodSpec& spec);
void encodePlacement(const PodSpec& spec, Value& out);
Value encodeHostPorts(const std::vector<HostPort>& ports);
PodVolume decodeVolumeTemplate(const Field& field, const std::string& name,
                               PodVolume::Source source);
/// Its `spec`.
Value encodeVolumeTemplate(const PodVolume& volume);

void decodeBody(const Field& field, Node& node);
void encodeBody(const Node& node, Value& out);
void decodeBody(const Field& field, Pod& pod);
void encodeBody(const Pod& pod, Value& out);
void decodeBody(const Field& field, Workload& workload);
void encodeBody(const Workload& workload, Value& out);
void decodeBody(const Field& field, ResourceSlice& slice);
void encodeBody(const ResourceSlice& slice, Value& out);
void decodeBody(const Field& field, DeviceClass& deviceClass);
void encodeBody(const DeviceClass& deviceClass, Value& out);
void decodeBody(const Field& field, ResourceClaim& claim);
void encodeBody(const ResourceClaim& claim, Value& out);
void decodeBody(const Field& field, ResourceClaimTemplate& claimTemplate);
void encodeBody(const ResourceClaimTemplate& claimTemplate, Value& out);
void decodeBody(const Field& field, PersistentVolume& volume);
void encodeBody(const PersistentVolume& volume, Value& out);
void decodeBody(const Field& field, PersistentVolumeClaim& claim);
void encodeBody(const PersistentVolumeClaim& claim, Value& out);
void decodeBody(const Field& field, StorageClass& storageClass);
void encodeBody(const StorageClass& storageClass, Value& out);
void decodeBody(const Field& field, PodGroup& group);
void encodeBody(const PodGroup& group, Value& out);
void decodeBody(const Field& field, VolcanoJob& job);
void encodeBody(const VolcanoJob& job, Value& out);

}  // namespace gpuscale::kube
