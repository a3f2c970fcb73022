#pragma once

#include <map>
#include <string>
#include <vector>

#include "scheduler/scheduler.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {

inline constexpr const char* kByVolcano = "schedulerName: volcano";

/// Volcano's config with `plugins`, which are flow YAML, beside priority, gang and predicates.
std::string volcanoConfig(const std::string& plugins, const std::string& actions = "allocate");

/// A KubeSchedulerConfiguration that scores by one plugin alone.
std::string kubeConfig(const std::string& plugin, const std::string& args = "");

scheduler::Profile profileOf(const std::string& config, Warnings& warnings);

/// A scheduler, and just enough of a cluster to carry out its decisions.
class Stage {
 public:
  using Lines = std::vector<std::string>;

  Stage() = default;
  /// `config` is that of the default scheduler.
  explicit Stage(const std::string& config);

  /// Creates the objects, each younger than the last, and schedules until nothing more happens.
  /// Returns "pod@node" for each pod that starts, "pod@" for one that can't, and "-pod" for a
  /// victim.
  Lines apply(const std::string& yaml);
  Lines apply(const kube::Manifests& objects);
  /// The same after a pod has succeeded and gone.
  Lines finish(const std::string& name);

  [[nodiscard]] const kube::Pod& operator[](const std::string& name) const {
    return *pods_.at(name);
  }
  [[nodiscard]] const std::map<std::string, kube::PodPtr>& pods() const { return pods_; }
  std::string explain(const std::string& name) { return scheduler_.explain(*pods_.at(name)); }

 private:
  Lines settle();
  void replace(const std::string& name, const kube::PodPtr& pod);

  scheduler::Scheduler scheduler_{Random(1)};
  std::map<std::string, kube::PodPtr> pods_;
  Time now_;
};

}  // namespace gpuscale::test
