#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "kube/count_or_percent.h"
#include "kube/pod.h"

namespace gpuscale::kube {

/// The kinds that Workload stands for.
inline constexpr std::array kWorkloadKinds = {Kind::kDaemonSet,
                                              Kind::kDeployment,
                                              Kind::kJob,
                                              Kind::kReplicaSet,
                                              Kind::kReplicationController,
                                              Kind::kStatefulSet};

bool isWorkload(Kind kind);

/// The most pods that one workload may ask for.
inline constexpr std::int64_t kMaxReplicas = 10'000'000;

/// A Deployment tells the pods of its ReplicaSets apart by it.
inline constexpr const char* kTemplateHashLabel = "pod-template-hash";

struct PodTemplate {
  StringMap labels;
  StringMap annotations;
  PodSpecPtr spec;  ///< Never null.
  std::string nodeName;

  /// True if it makes the same pods. The hash label that a Deployment adds does not count.
  [[nodiscard]] bool sameAs(const PodTemplate& other) const;
};

/// A controller that makes pods from a template.
struct Workload : Object {
  explicit Workload(Kind ofKind) : Object(ofKind) {}

  PodTemplate pod;
  std::int64_t replicas = 1;   ///< A Job's parallelism. Unused by a DaemonSet.
  bool statesReplicas = true;  ///< False if a manifest leaves them out, to keep what is there.

  /// What becomes of running pods when the template changes.
  enum class Update : std::uint8_t { kRolling, kRecreate, kOnDelete };
  Update update = Update::kRolling;
  CountOrPercent maxSurge{25, true};        ///< Deployment.
  CountOrPercent maxUnavailable{25, true};  ///< Deployment.
  bool startsInOrder = true;                ///< StatefulSet: each pod waits for the one before.

  // Job.
  std::optional<std::int64_t> completions;
  std::int64_t succeeded = 0;
  bool suspended = false;
  bool finished = false;

  /// How many pods it wants at once. A suspended Job in a Kueue queue counts as admitted.
  [[nodiscard]] std::int64_t wantedPods() const;

  /// A new pod of its template, which it controls.
  [[nodiscard]] std::shared_ptr<Pod> makePod(std::string name) const;

  /// A DaemonSet's pod for that node, bound to it.
  [[nodiscard]] std::shared_ptr<Pod> makePodOn(const std::string& nodeName) const;
};

using WorkloadPtr = std::shared_ptr<const Workload>;

/// The label that puts a workload in a Kueue queue.
inline constexpr const char* kKueueQueueLabel = "kueue.x-k8s.io/queue-name";

/// Names a controller, or any other object, among all kinds.
struct ObjectId {
  Kind kind;
  Key key;

  std::strong_ordering operator<=>(const ObjectId&) const = default;
};

using FindWorkload = std::function<WorkloadPtr(const ObjectId&)>;

inline ObjectId idOf(const Object& object) {
  return {object.kind, object.key()};
}

/// Empty if `object` has no controller, or one of a kind that is not built in.
std::optional<ObjectId> controllerIdOf(const Object& object);

/// The workload that people know a pod by: its controller, or the Deployment above that, or else
/// the pod itself. `find` gives a controller, or null.
ObjectId topOwnerOf(const Pod& pod, const FindWorkload& find);

}  // namespace gpuscale::kube

template <>
struct std::hash<gpuscale::kube::ObjectId> {
  std::size_t operator()(const gpuscale::kube::ObjectId& id) const {
    return std::hash<gpuscale::kube::Key>()(id.key) + static_cast<std::size_t>(id.kind);
  }
};
