#pragma once

#include <map>
#include <memory>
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
  std::string phase;  ///< While it is "Pending" or empty, a Job's pods are not made.
};
using PodGroupPtr = std::shared_ptr<const PodGroup>;

struct VolcanoJob : Object {
  struct Task {
    std::string name;
    std::int64_t replicas = 1;
    PodTemplate pod;  ///< With the labels and the scheduler that the Job gives its pods.
  };

  VolcanoJob() : Object(Kind::kVolcanoJob) {}

  std::vector<Task> tasks;
  Quorum quorum;
  bool finished = false;

  /// The name of its PodGroup.
  [[nodiscard]] std::string groupName() const {
    return meta.uid.empty() ? meta.name : meta.name + '-' + meta.uid;
  }
  /// "<job>-<task>-<index>", a member of its PodGroup.
  [[nodiscard]] std::shared_ptr<Pod> makePod(const Task& task, std::int64_t index) const;
};
using VolcanoJobPtr = std::shared_ptr<const VolcanoJob>;

/// What kMinMemberAnnotation says on the workload or on its template. 1 if it is on neither.
std::int64_t minMemberOf(const Workload& workload);

}  // namespace gpuscale::kube
