#pragma once

#include "kube/codec/codec.h"
#include "kube/count_or_percent.h"
#include "kube/devices/claim.h"
#include "kube/disruption_budget.h"
#include "kube/node.h"
#include "kube/pod.h"
#include "kube/workload.h"

/// What the codecs of this folder share. Each `decodeBody` and `encodeBody` handles all of an
/// object but its apiVersion, kind and metadata.
namespace gpuscale::kube {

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

/// `field` is a pod, or a pod template.
std::shared_ptr<PodSpec> decodePodSpec(const Field& field);
Value encodePodSpec(const PodSpec& spec, const std::string& nodeName);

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

}  // namespace gpuscale::kube
