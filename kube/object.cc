#include "kube/object.h"

#include <algorithm>
#include <array>

namespace gpuscale::kube {
namespace {

constexpr std::string_view kDra = "resource.k8s.io/v1";

/// In the order of Kind.
constexpr std::array<KindInfo, 22> kKinds = {{
    {Kind::kConfigMap, "ConfigMap", "v1", "configmaps", true},
    {Kind::kDaemonSet, "DaemonSet", "apps/v1", "daemonsets", true},
    {Kind::kDeployment, "Deployment", "apps/v1", "deployments", true},
    {Kind::kDeviceClass, "DeviceClass", kDra, "deviceclasses", false},
    {Kind::kEvent, "Event", "v1", "events", true},
    {Kind::kJob, "Job", "batch/v1", "jobs", true},
    {Kind::kLease, "Lease", "coordination.k8s.io/v1", "leases", true},
    {Kind::kNode, "Node", "v1", "nodes", false},
    {Kind::kPersistentVolume, "PersistentVolume", "v1", "persistentvolumes", false},
    {Kind::kPersistentVolumeClaim, "PersistentVolumeClaim", "v1", "persistentvolumeclaims", true},
    {Kind::kPod, "Pod", "v1", "pods", true},
    {Kind::kPodDisruptionBudget, "PodDisruptionBudget", "policy/v1", "poddisruptionbudgets", true},
    {Kind::kPodGroup, "PodGroup", "scheduling.volcano.sh/v1beta1", "podgroups", true},
    {Kind::kPriorityClass, "PriorityClass", "scheduling.k8s.io/v1", "priorityclasses", false},
    {Kind::kReplicaSet, "ReplicaSet", "apps/v1", "replicasets", true},
    {Kind::kReplicationController, "ReplicationController", "v1", "replicationcontrollers", true},
    {Kind::kResourceClaim, "ResourceClaim", kDra, "resourceclaims", true},
    {Kind::kResourceClaimTemplate, "ResourceClaimTemplate", kDra, "resourceclaimtemplates", true},
    {Kind::kResourceSlice, "ResourceSlice", kDra, "resourceslices", false},
    {Kind::kStatefulSet, "StatefulSet", "apps/v1", "statefulsets", true},
    {Kind::kStorageClass, "StorageClass", "storage.k8s.io/v1", "storageclasses", false},
    {Kind::kVolcanoJob, "Job", "batch.volcano.sh/v1alpha1", "jobs", true},
}};

std::string_view groupOf(std::string_view apiVersion) {
  const std::size_t slash = apiVersion.find('/');
  if (slash == std::string_view::npos) return {};
  const std::string_view group = apiVersion.substr(0, slash);
  return group == "extensions" ? "apps" : group;  // Where old manifests have their Deployments.
}

}  // namespace

const KindInfo& infoOf(Kind kind) {
  return kKinds.at(static_cast<std::size_t>(kind));
}

std::span<const KindInfo> allKinds() {
  return kKinds;
}

std::optional<Kind> findKind(std::string_view apiVersion, std::string_view name) {
  const auto* info = std::ranges::find_if(kKinds, [&](const KindInfo& one) {
    return one.name == name && groupOf(one.apiVersion) == groupOf(apiVersion);
  });
  return info == kKinds.end() ? std::nullopt : std::optional(info->kind);
}

std::string Key::toString() const {
  return ns.empty() ? name : ns + '/' + name;
}

const Condition* findCondition(std::span<const Condition> conditions, std::string_view type) {
  const auto found = std::ranges::find(conditions, type, &Condition::type);
  return found == conditions.end() ? nullptr : &*found;
}

bool isTrue(std::span<const Condition> conditions, std::string_view type) {
  const Condition* condition = findCondition(conditions, type);
  return condition != nullptr && condition->status == "True";
}

void setCondition(std::vector<Condition>& conditions, Condition condition) {
  const auto old = std::ranges::find(conditions, condition.type, &Condition::type);
  if (old == conditions.end()) {
    conditions.push_back(std::move(condition));
    return;
  }
  if (old->status == condition.status) condition.lastTransition = old->lastTransition;
  *old = std::move(condition);
}

const OwnerReference* Object::controller() const {
  const auto found = std::ranges::find(meta.owners, true, &OwnerReference::controller);
  return found == meta.owners.end() ? nullptr : &*found;
}

OwnerReference Object::asOwner(bool isController) const {
  const KindInfo& info = infoOf(kind);
  return {std::string(info.apiVersion), std::string(info.name), meta.name, meta.uid, isController};
}

}  // namespace gpuscale::kube
