#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "autoscaler/loop/context.h"
#include "kwok/cluster/reconciler.h"

namespace gpuscale::autoscaler {

/// Takes nodes out of service as cluster-autoscaler does: taints and cordons one, waits a moment,
/// checks its pods again, evicts them, waits for them to go, and has the provider delete it. If any
/// of that fails, the node goes back into service.
class NodeRemover {
 public:
  struct Removal {
    provider::Pool* pool = nullptr;
    bool drains = false;
    Time started;
    bool isChecked = false;  ///< Its pods were looked at after the taint had taken hold.
    Time nextEviction;
    std::string failure;  ///< Set once it is to go back into service.
  };

  explicit NodeRemover(Context& context);

  void remove(const std::string& name, provider::Pool& pool, bool drains);

  /// Puts a node back into service that an earlier autoscaler left tainted.
  void release(const std::string& name, provider::Pool& pool);

  /// The node, or a pod on it, has changed.
  void onChange(const std::string& name);

  /// By node name.
  [[nodiscard]] const std::map<std::string, Removal>& underWay() const { return removals_; }

  [[nodiscard]] std::optional<Time> lastFailure() const { return lastFailure_; }

  /// The pods that will need another node, as the node stands now.
  [[nodiscard]] utilization::Drain drainOf(estimator::NodeId id) const;

 private:
  void step(const std::string& name, const kwok::Done& done);
  void setTaint(const kube::NodePtr& node, bool tainted, const kwok::Done& done);
  void drain(estimator::NodeId id, Removal& removal, const kwok::Done& done);
  void deleteNode(const kube::Node& node, const Removal& removal, const kwok::Done& done);
  void fail(const std::string& name, const std::string& why);
  void finish(const std::string& name);

  Context* context_;
  std::map<std::string, Removal> removals_;
  std::optional<Time> lastFailure_;
  kwok::Reconciler<std::string> steps_;
  kwok::Lifetime lifetime_;
};

/// One of cluster-autoscaler's two taints, whose value is the time at which it was set.
kube::Taint autoscalerTaint(const char* key, const char* effect, Time now);

}  // namespace gpuscale::autoscaler
