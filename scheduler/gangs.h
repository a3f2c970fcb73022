#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "estimator/pending_pods.h"
#include "kube/volcano.h"
#include "scheduler/context.h"

namespace gpuscale::scheduler {

/// True for a pod that a scheduler should find a node for.
inline bool isWaiting(const kube::Pod& pod) {
  return !pod.isBound() && pod.isActive() && !pod.spec->gated;
}

/// Some pods of a gang, in all and by role.
class Headcount {
 public:
  void add(const kube::Pod& pod, std::int64_t count);
  void add(const Headcount& other);

  [[nodiscard]] std::int64_t total() const { return total_; }
  [[nodiscard]] std::int64_t ofTask(std::string_view task) const;
  /// The first role that has fewer pods than it must, or null.
  [[nodiscard]] const std::string* shortTask(const kube::Quorum& quorum) const;
  [[nodiscard]] bool meets(const kube::Quorum& quorum) const {
    return total_ >= quorum.pods && shortTask(quorum) == nullptr;
  }

 private:
  std::int64_t total_ = 0;
  std::map<std::string, std::int64_t, std::less<>> byTask_;
};

/// The pods that name one PodGroup.
struct Gang {
  explicit Gang(estimator::Snapshot& snapshot) : pending(snapshot) {}

  kube::PodGroupPtr group;  ///< Null while there is no such object.
  bool needsGroup = false;  ///< Its scheduler waits for that object.
  estimator::PendingPods pending;
  Headcount waiting;
  Headcount running;
  Headcount succeeded;  ///< They count even when they are gone, until the last pod has succeeded.
  /// The shapes with which it could not start. Empty once it changes.
  std::vector<std::uint64_t> stuckShapes;

  /// The pods that count towards its quorum.
  [[nodiscard]] Headcount started() const;
  /// The same with those that wait.
  [[nodiscard]] Headcount members() const;
  /// Its further pods may start one by one.
  [[nodiscard]] bool isOpen() const { return group ? started().meets(group->quorum) : !needsGroup; }
  /// Volcano's queue has looked at it, and has not let it in.
  [[nodiscard]] bool wasTurnedAway() const {
    return needsGroup && group && group->phase == "Pending";
  }
  /// It would have its quorum if all its pods found nodes.
  [[nodiscard]] bool hasEnoughPods() const { return group && members().meets(group->quorum); }
};

/// Follows PodGroups and their pods, whose events may come in any order.
class Gangs {
 public:
  explicit Gangs(Context& context) : context_(&context) {}

  void updateGroup(const kube::PodGroupPtr& before, const kube::PodGroupPtr& after);
  /// Passes over the pods that are of no gang.
  void updatePod(const kube::PodPtr& before, const kube::PodPtr& after);

  /// Empty for a pod that names no PodGroup, or whose scheduler pays no heed to gangs.
  [[nodiscard]] std::optional<kube::Key> keyOf(const kube::Pod& pod) const;
  /// Null for such a pod.
  Gang* of(const kube::Pod& pod);

  /// Those with pods that wait.
  [[nodiscard]] const std::map<kube::Key, Gang*>& waiting() const { return waiting_; }

 private:
  Gang& edit(const kube::Key& key);
  void tidy(const kube::Key& key);

  Context* context_;
  std::map<kube::Key, Gang> gangs_;
  std::map<kube::Key, Gang*> waiting_;
};

}  // namespace gpuscale::scheduler
