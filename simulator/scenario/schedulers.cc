#include "simulator/scenario/schedulers.h"

#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "kube/volcano.h"
#include "scheduler/config/config.h"

namespace gpuscale::simulator {
namespace {

class PodChecker {
 public:
  PodChecker(const scheduler::Profiles& profiles, Warnings& warnings)
      : profiles_(&profiles), warnings_(&warnings) {}

  void check(const kube::Manifests& objects) {
    for (const auto& object : objects) {
      const auto checkPod = [&](const kube::PodSpec& spec, const kube::StringMap& annotations) {
        check(spec, annotations,
              fmt::format("{} {}", kube::infoOf(object->kind).name, object->key().toString()));
      };
      if (object->kind == kube::Kind::kPod) {
        const kube::PodPtr pod = kube::as<kube::Pod>(object);
        if (!pod->isBound()) checkPod(*pod->spec, pod->meta.annotations);
      } else if (object->kind == kube::Kind::kVolcanoJob) {
        for (const kube::VolcanoJob::Task& task : kube::as<kube::VolcanoJob>(object)->tasks)
          checkPod(*task.pod.spec, task.pod.annotations);
      } else if (kube::isWorkload(object->kind)) {
        const kube::WorkloadPtr workload = kube::as<kube::Workload>(object);
        checkPod(*workload->pod.spec, workload->pod.annotations);
      }
    }
  }

  void check(const Trace& trace, const std::string& where) {
    std::set<const kube::PodSpec*> seen;
    for (const Task& task : trace.tasks) {
      if (seen.insert(task.spec.get()).second) check(*task.spec, {}, where);
    }
  }

  [[nodiscard]] bool isUsed(const std::string& name) const {
    return used_.contains(&profiles_->named(name));
  }

 private:
  void check(const kube::PodSpec& spec, const kube::StringMap& annotations,
             const std::string& where) {
    used_.insert(&profiles_->of(spec));
    scheduler::checkPods(*profiles_, spec, annotations, where, *warnings_);
  }

  const scheduler::Profiles* profiles_;
  Warnings* warnings_;
  std::set<const scheduler::Profile*> used_;
};

}  // namespace

void checkSchedulers(const Scenario& scenario,
                     const std::vector<std::pair<std::string, Field>>& configured,
                     Warnings& warnings) {
  PodChecker checker(scenario.schedulers, warnings);
  checker.check(scenario.cluster);
  for (const Step& step : scenario.steps) {
    if (const auto* apply = std::get_if<Apply>(&step.action)) checker.check(apply->objects);
    if (const auto* trace = std::get_if<Trace>(&step.action)) checker.check(*trace, step.location);
  }
  for (const auto& [name, field] : configured) {
    if (!checker.isUsed(name))
      field.warn(fmt::format("no pod has the schedulerName {}", quote(name)));
  }
}

}  // namespace gpuscale::simulator
