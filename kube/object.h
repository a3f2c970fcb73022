#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "kube/string_map.h"

/// Kubernetes objects as plain values. They hold only the fields that gpuscale acts on.
namespace gpuscale::kube {

enum class Kind : std::uint8_t {
  kConfigMap,
  kDaemonSet,
  kDeployment,
  kDeviceClass,
  kEvent,
  kJob,
  kLease,
  kNode,
  kPersistentVolume,
  kPersistentVolumeClaim,
  kPod,
  kPodDisruptionBudget,
  kPodGroup,
  kPriorityClass,
  kReplicaSet,
  kReplicationController,
  kResourceClaim,
  kResourceClaimTemplate,
  kResourceSlice,
  kStatefulSet,
  kStorageClass,
  kVolcanoJob,
};

struct KindInfo {
  Kind kind;
  std::string_view name;
  std::string_view apiVersion;
  std::string_view plural;
  bool namespaced;
};

const KindInfo& infoOf(Kind kind);

std::span<const KindInfo> allKinds();

/// Matches the API group too, since Volcano and others reuse names such as Job.
std::optional<Kind> findKind(std::string_view apiVersion, std::string_view name);

inline constexpr const char* kNamespaceNameLabel = "kubernetes.io/metadata.name";

/// Names an object among those of its kind.
struct Key {
  std::string ns;  ///< Empty for a kind that has no namespace.
  std::string name;

  std::strong_ordering operator<=>(const Key&) const = default;

  /// "namespace/name", or the name alone.
  [[nodiscard]] std::string toString() const;
};

struct OwnerReference {
  std::string apiVersion;
  std::string kind;
  std::string name;
  std::string uid;
  bool controller = false;
};

struct ObjectMeta {
  std::string name;
  std::string ns;
  std::string uid;
  std::string resourceVersion;
  Time created;                 ///< The epoch if unknown.
  std::optional<Time> deleted;  ///< Set while the object is terminating.
  StringMap labels;
  StringMap annotations;
  std::vector<OwnerReference> owners;
};

/// A condition of a node or a pod.
struct Condition {
  std::string type;
  std::string status;
  std::string reason;
  std::string message;
  Time lastHeartbeat;  ///< Nodes only.
  Time lastTransition;
};

const Condition* findCondition(std::span<const Condition> conditions, std::string_view type);
bool isTrue(std::span<const Condition> conditions, std::string_view type);

/// Adds `condition`, or replaces the one of its type. The transition time stays if the status does.
void setCondition(std::vector<Condition>& conditions, Condition condition);

/// The head of every object. `kind` says which struct it is the head of.
struct Object {
  explicit Object(Kind ofKind) : kind(ofKind) {}

  Kind kind;
  ObjectMeta meta;

  [[nodiscard]] Key key() const { return {meta.ns, meta.name}; }

  /// The owner that manages it, or null.
  [[nodiscard]] const OwnerReference* controller() const;

  /// A reference to it, for the objects that it owns.
  [[nodiscard]] OwnerReference asOwner(bool isController) const;
};

/// Objects are shared and never changed in place: a new version is a new object.
using ObjectPtr = std::shared_ptr<const Object>;

/// `object` as the struct of its kind, which the caller has checked. Null stays null.
template <typename T>
std::shared_ptr<const T> as(const ObjectPtr& object) {
  return std::static_pointer_cast<const T>(object);
}

/// A copy of `object` to edit.
template <typename T>
std::shared_ptr<T> copyOf(const T& object) {
  return std::make_shared<T>(object);
}

}  // namespace gpuscale::kube

template <>
struct std::hash<gpuscale::kube::Key> {
  std::size_t operator()(const gpuscale::kube::Key& key) const {
    const std::hash<std::string> hashOf;
    return hashOf(key.name) ^ (hashOf(key.ns) << 1U);
  }
};
