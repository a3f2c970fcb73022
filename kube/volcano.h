#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kube/workload.h"

// Volcano's gangs: pods that start together or not at all.
namespace gpuscale::kube {

/// On a pod: its PodGroup, and its role there.
inline constexpr const char* kGroupNameAnnotation = "scheduling.k8s.io/group-name";
inline constexpr const char* kTaskAnnotation = "volcano.sh/task-spec";
/// On a workload: makes its pods a gang of that size.
inline constexpr const char* kMinMemberAnnotation = "scheduling.volcano.sh/group-min-member";

/// On a pod or its owner.
inline constexpr const char* kQueueAnnotation = "scheduling.volcano.sh/queue-name";
inline constexpr const char* kVolcanoScheduler = "volcano";

/// How many of a gang's pods must run for any to.
struct Quorum {
  std::int64_t pods = 1;
  std::map<std::string, std::int64_t, std::less<>> byTask;

  /// Those of `byTask` count only if they add up to no more than `pods`.
  [[nodiscard]] std::int64_t ofTask(std::string_view task) const;
};

struct PodGroup : Object {
  PodGroup() : Object(Kind::kPodGroup) {}

  Quorum quorum;
  std::string phase;          ///< While it is "Pending" or empty, a Job's pods are not made.
  ResourceList minResources;  ///< What the cluster must have to spare for it to leave "Pending".
  std::string priorityClassName;

  [[nodiscard]] bool isHeld() const { return phase.empty() || phase == "Pending"; }
};
using PodGroupPtr = std::shared_ptr<const PodGroup>;

struct VolcanoJob : Object {
  struct Task {
    std::string name;
    std::int64_t replicas = 1;
    PodTemplate pod;            ///< With the labels and the scheduler that the Job gives its pods.
    bool completesJob = false;  ///< By a policy: once all its pods have succeeded, the Job has.
    bool restartsJob = false;   ///< By a policy: if one of its pods is evicted, all start anew.
  };

  VolcanoJob() : Object(Kind::kVolcanoJob) {}

  std::vector<Task> tasks;
  Quorum quorum;
  bool finished = false;
  std::string priorityClassName;
  std::optional<std::int64_t> minSuccess;  ///< It is complete once so many pods have succeeded.
  std::int64_t maxRetry = 3;               ///< It fails at this many restarts.

  /// The name of its PodGroup.
  [[nodiscard]] std::string groupName() const {
    return meta.uid.empty() ? meta.name : meta.name + '-' + meta.uid;
  }
  /// "<job>-<task>-<index>", a member of its PodGroup.
  [[nodiscard]] std::shared_ptr<Pod> makePod(const Task& task, std::int64_t index) const;
  /// Its PodGroup, as Volcano's controller makes it.
  [[nodiscard]] std::shared_ptr<PodGroup> makeGroup() const;
};
using VolcanoJobPtr = std::shared_ptr<const VolcanoJob>;

/// The Volcano Job that controls a pod or a PodGroup, if one does.
std::optional<Key> volcanoJobOf(const Object& object);

/// What kMinMemberAnnotation says on the workload or on its template. 1 if it is on neither.
std::int64_t minMemberOf(const Workload& workload);

/// True if its pods are Volcano's to schedule, and name no PodGroup. Volcano then makes them one.
bool getsPodGroup(const Workload& workload);
std::string groupNameOf(const Workload& workload);
std::shared_ptr<PodGroup> makeGroupFor(const Workload& workload);

}  // namespace gpuscale::kube
