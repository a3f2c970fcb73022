#include "kube/codec/codec.h"

#include <limits>

#include "kube/codec/parts.h"
#include "kube/small_kinds.h"

namespace gpuscale::kube {
namespace {

ObjectMeta decodeMeta(const Field& field, bool namespaced) {
  ObjectMeta meta{.name = field["name"].stringOr(""),
                  .uid = field["uid"].stringOr(""),
                  .resourceVersion = field["resourceVersion"].stringOr(""),
                  .created = field["creationTimestamp"].timestampOr({}),
                  .labels = decodeStringMap(field["labels"]),
                  .annotations = decodeStringMap(field["annotations"])};
  if (namespaced)
    meta.ns = field["namespace"].hasContent() ? field["namespace"].string() : "default";
  if (const Field deleted = field["deletionTimestamp"]) meta.deleted = deleted.timestampOr({});
  meta.annotations.erase(kLastAppliedAnnotation);
  meta.owners = field["ownerReferences"].each([](const Field& owner) {
    return OwnerReference{owner["apiVersion"].string(), owner["kind"].string(),
                          owner["name"].string(), owner["uid"].stringOr(""),
                          owner["controller"].booleanOr(false)};
  });
  return meta;
}

Value encodeMeta(const ObjectMeta& meta) {
  const auto encodeOwner = [](const OwnerReference& owner) {
    return Value::map({{"apiVersion", owner.apiVersion},
                       {"kind", owner.kind},
                       {"name", owner.name},
                       {"uid", owner.uid},
                       {"controller", owner.controller}});
  };
  return Value::map({{"name", meta.name},
                     {"namespace", meta.ns},
                     {"uid", meta.uid},
                     {"resourceVersion", meta.resourceVersion},
                     {"creationTimestamp", encodeTime(meta.created)},
                     {"deletionTimestamp", encodeTime(meta.deleted.value_or(Time()))},
                     {"labels", encodeStringMap(meta.labels)},
                     {"annotations", encodeStringMap(meta.annotations)},
                     {"ownerReferences", Value::listOf(meta.owners, encodeOwner)}})
      .withoutEmpty();
}

void decodeBody(const Field& field, ConfigMap& map) {
  map.data = decodeStringMap(field["data"]);
}

void encodeBody(const ConfigMap& map, Value& out) {
  out.add("data", encodeStringMap(map.data));
}

void decodeBody(const Field& field, Event& event) {
  const Field about = field["involvedObject"];
  event.about = {about["apiVersion"].stringOr(""), about["kind"].stringOr(""),
                 about["name"].stringOr(""), about["uid"].stringOr("")};
  event.aboutNamespace = about["namespace"].stringOr("");
  event.type = field["type"].stringOr("");
  event.reason = field["reason"].stringOr("");
  event.message = field["message"].stringOr("");
  event.component = field["source"]["component"].stringOr("");
  event.happened = field["lastTimestamp"].timestampOr({});
}

void encodeBody(const Event& event, Value& out) {
  out.add("involvedObject", Value::map({{"apiVersion", event.about.apiVersion},
                                        {"kind", event.about.kind},
                                        {"namespace", event.aboutNamespace},
                                        {"name", event.about.name},
                                        {"uid", event.about.uid}})
                                .withoutEmpty());
  out.add("type", event.type);
  out.add("reason", event.reason);
  out.add("message", event.message);
  out.add("source", Value::map({{"component", event.component}}));
  out.add("firstTimestamp", encodeTime(event.happened));
  out.add("lastTimestamp", encodeTime(event.happened));
  out.add("count", 1);
}

void decodeBody(const Field& field, Lease& lease) {
  const Field spec = field["spec"];
  lease.holder = spec["holderIdentity"].stringOr("");
  lease.durationSeconds = spec["leaseDurationSeconds"].integerOr(0);
  lease.renewed = spec["renewTime"].timestampOr({});
}

void encodeBody(const Lease& lease, Value& out) {
  out.add("spec", Value::map({{"holderIdentity", lease.holder},
                              {"leaseDurationSeconds", lease.durationSeconds},
                              {"renewTime", formatMicroTimestamp(lease.renewed)}}));
}

void decodeBody(const Field& field, PriorityClass& priorityClass) {
  priorityClass.value =
      static_cast<std::int32_t>(field["value"].integer(std::numeric_limits<std::int32_t>::min()));
  priorityClass.globalDefault = field["globalDefault"].booleanOr(false);
  priorityClass.preempts =
      field["preemptionPolicy"].oneOf({"", "PreemptLowerPriority", "Never"}) != "Never";
}

void encodeBody(const PriorityClass& priorityClass, Value& out) {
  out.add("value", priorityClass.value);
  out.add("globalDefault", priorityClass.globalDefault);
  if (!priorityClass.preempts) out.add("preemptionPolicy", "Never");
}

void decodeBody(const Field& field, PodDisruptionBudget& budget) {
  const Field spec = field["spec"];
  spec.warnOfKeysOtherThan(
      {"selector", "minAvailable", "maxUnavailable", "unhealthyPodEvictionPolicy"});
  if (const Field selector = spec["selector"]) budget.selector = decodeLabelSelector(selector);
  if (const Field min = spec["minAvailable"]) budget.minAvailable = decodeCountOrPercent(min);
  if (const Field max = spec["maxUnavailable"]) {
    if (budget.minAvailable) max.fail("expected this or minAvailable, not both");
    budget.maxUnavailable = decodeCountOrPercent(max);
  }
  // `kubectl create --dry-run` prints a status of zeros that no controller has seen.
  const Field status = field["status"];
  if (status["disruptionsAllowed"] &&
      (status["observedGeneration"] || status["expectedPods"].integerOr(1) > 0)) {
    budget.disruptionsAllowed = status["disruptionsAllowed"].integer();
  }
}

void encodeBody(const PodDisruptionBudget& budget, Value& out) {
  Value spec = Value::map();
  if (budget.selector) {
    spec.add("selector", Value::map({{"matchExpressions", encodeRequirements(*budget.selector)}}));
  }
  if (budget.minAvailable) spec.add("minAvailable", encodeCountOrPercent(*budget.minAvailable));
  if (budget.maxUnavailable) {
    spec.add("maxUnavailable", encodeCountOrPercent(*budget.maxUnavailable));
  }
  out.add("spec", std::move(spec));
  out.add("status", Value::map({{"disruptionsAllowed", budget.disruptionsAllowed}}).withoutEmpty());
}

/// Calls `use` with the struct of `kind`, as a std::type_identity.
template <typename Use>
auto withStructOf(Kind kind, const Use& use) {
  switch (kind) {
    case Kind::kConfigMap:
      return use(std::type_identity<ConfigMap>());
    case Kind::kDeviceClass:
      return use(std::type_identity<DeviceClass>());
    case Kind::kEvent:
      return use(std::type_identity<Event>());
    case Kind::kLease:
      return use(std::type_identity<Lease>());
    case Kind::kNode:
      return use(std::type_identity<Node>());
    case Kind::kPod:
      return use(std::type_identity<Pod>());
    case Kind::kPodDisruptionBudget:
      return use(std::type_identity<PodDisruptionBudget>());
    case Kind::kPriorityClass:
      return use(std::type_identity<PriorityClass>());
    case Kind::kResourceClaim:
      return use(std::type_identity<ResourceClaim>());
    case Kind::kResourceClaimTemplate:
      return use(std::type_identity<ResourceClaimTemplate>());
    case Kind::kResourceSlice:
      return use(std::type_identity<ResourceSlice>());
    case Kind::kPersistentVolume:
      return use(std::type_identity<PersistentVolume>());
    case Kind::kPersistentVolumeClaim:
      return use(std::type_identity<PersistentVolumeClaim>());
    case Kind::kStorageClass:
      return use(std::type_identity<StorageClass>());
    case Kind::kPodGroup:
      return use(std::type_identity<PodGroup>());
    case Kind::kVolcanoJob:
      return use(std::type_identity<VolcanoJob>());
    case Kind::kDaemonSet:
    case Kind::kDeployment:
    case Kind::kJob:
    case Kind::kReplicaSet:
    case Kind::kReplicationController:
    case Kind::kStatefulSet:
      break;
  }
  return use(std::type_identity<Workload>());
}

}  // namespace

std::shared_ptr<Object> decode(Kind kind, const Field& field) {
  return withStructOf(kind, [&]<typename T>(std::type_identity<T>) -> std::shared_ptr<Object> {
    std::shared_ptr<T> object;
    if constexpr (std::is_same_v<T, Workload>) {
      object = std::make_shared<T>(kind);
    } else {
      object = std::make_shared<T>();
    }
    object->meta = decodeMeta(field["metadata"], infoOf(kind).namespaced);
    decodeBody(field, *object);
    return object;
  });
}

Value encode(const Object& object) {
  const KindInfo& info = infoOf(object.kind);
  Value out = Value::map({{"apiVersion", info.apiVersion},
                          {"kind", info.name},
                          {"metadata", encodeMeta(object.meta)}});
  withStructOf(object.kind, [&]<typename T>(std::type_identity<T>) {
    encodeBody(static_cast<const T&>(object), out);
  });
  return std::move(out).withoutEmpty();
}

std::shared_ptr<Object> clone(const Object& object) {
  return withStructOf(object.kind,
                      [&]<typename T>(std::type_identity<T>) -> std::shared_ptr<Object> {
                        return copyOf(static_cast<const T&>(object));
                      });
}

}  // namespace gpuscale::kube
