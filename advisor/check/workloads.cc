#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "advisor/check/traps.h"
#include "autoscaler/offline/dump.h"
#include "autoscaler/stock_options.h"
#include "base/text.h"
#include "estimator/filters.h"
#include "gpu/accelerators.h"

namespace gpuscale::advisor {
namespace {

using autoscaler::Need;
using estimator::NodeState;
using estimator::Offer;
using estimator::Shape;
using kube::Kind;

/// Why a workload's pods stay pending.
struct Diagnosis {
  const char* code;
  std::string cause;
  std::string cure;
  bool isWaiting = false;  // There is room once other pods have ended.
};

/// For pods that no new node takes. The cure is the least change that some group needs.
Diagnosis diagnoseMisfit(const Setup& setup, const Shape& shape,
                         const estimator::Reasons& reasons) {
  const std::string cause =
      reasons.empty() ? "there is no node group" : estimator::describe(reasons);
  for (const Offer& offer : setup.offers()) {
    NodeState bare = offer.fresh;
    for (const estimator::Resident& resident : offer.fresh.residents)
      bare.room.charge(*resident.shape, -1);
    if (estimator::capacityOf(bare, shape, 1) == 0) continue;
    return {"DaemonSetLeavesNoRoom", cause,
            fmt::format("it would fit {} but for the DaemonSets: lower its requests or theirs",
                        offer.name)};
  }
  std::string cure = shape.hasClaims ? "mend its claims, or add a group that has such devices"
                                     : "ask for less, or add a group whose nodes have that much";
  for (const Offer& offer : setup.offers()) {
    if (!offer.fresh.room.fits(shape)) continue;
    const kube::Node& node = *offer.fresh.node;
    const kube::Taint* taint = kube::firstRepelling(node.taints, shape.spec->tolerations);
    if (taint != nullptr && estimator::matchesLabels(node, *shape.spec))
      return {"NoGroupFits", cause,
              fmt::format("tolerate the taint {} of {}", taint->toString(), offer.name)};
    cure = fmt::format("{} has the room: give it the labels that are asked for, or ask for its own",
                       offer.name);
  }
  return {"NoGroupFits", cause, cure};
}

Diagnosis diagnose(const Setup& setup, const estimator::Demand& pods, const estimator::Fate& fate) {
  const bool fitsAGroup = std::ranges::any_of(setup.offers(), [&](const Offer& offer) {
    return estimator::capacityOf(offer.fresh, *pods.shape, 1) > 0;
  });
  if (!fitsAGroup) return diagnoseMisfit(setup, *pods.shape, fate.reasons);
  return {"NotEnoughNodes",
          fmt::format("{} of {} stay pending; {}", pods.count - fate.placed,
                      counted(pods.count, "such pod"),
                      fate.reasons.empty() ? "their gang can't be placed whole"
                                           : estimator::describe(fate.reasons)),
          "raise the maxSize or the limit that is named, or ease the pods' constraints",
          fate.placed > 0};
}

void checkPending(const Setup& setup, const estimator::Plan& plan, Findings& findings) {
  const autoscaler::Question& question = setup.question;
  std::map<std::size_t, Diagnosis> diagnoses;
  for (std::size_t i = 0; i < plan.fates.size(); ++i) {
    const estimator::Demand& pods = question.errand.demands[i];
    if (plan.fates[i].placed < pods.count)
      diagnoses.emplace(i, diagnose(setup, pods, plan.fates[i]));
  }
  for (std::size_t i = 0; i < question.needs.size(); ++i) {
    const Need& need = question.needs[i];
    const auto& shortHanded = question.muster.shortHanded;
    if (const auto lack = need.role ? shortHanded.find(need.role->group) : shortHanded.end();
        lack != shortHanded.end()) {
      findings.trap("GangIncomplete", subjectOf(need.workload), lack->second,
                    "add the missing pods, or lower the gang's minimum");
    } else if (const auto found = diagnoses.find(question.demandOf[i]); found != diagnoses.end()) {
      const Diagnosis& diagnosis = found->second;
      const Kind kind = need.workload.kind;
      const bool takesTurns = kind == Kind::kJob || kind == Kind::kVolcanoJob;
      findings.add(diagnosis.isWaiting && takesTurns ? Severity::kNote : Severity::kTrap,
                   diagnosis.code, subjectOf(need.workload), diagnosis.cause, diagnosis.cure);
    }
  }
}

bool wantsAccelerator(Setup& setup, const Shape& shape) {
  return shape.hasClaims ||
         std::ranges::any_of(shape.requests, [&](const estimator::Request& request) {
           return gpu::isAccelerator(setup.state.snapshot().resources().nameOf(request.resource),
                                     setup.groups->accelerators);
         });
}

/// Finds GPU groups that grow for CPU-only pods alone, which a group without GPUs could take.
void checkIdleGpus(Setup& setup, const estimator::Plan& plan, Findings& findings) {
  std::set<std::size_t> justified;
  std::map<std::size_t, std::string> alternatives;
  for (const estimator::Placement& placement : plan.placements) {
    if (!placement.offer || setup.offers()[*placement.offer].cards == 0) continue;
    const Shape& shape = *setup.question.errand.demands[placement.demand].shape;
    if (wantsAccelerator(setup, shape)) justified.insert(*placement.offer);
    for (std::size_t i = 0; i < setup.offers().size(); ++i) {
      const Offer& other = setup.offers()[i];
      const bool hasRoom = plan.bill.newNodes[i] < roomFor(other, setup.question.errand.limits);
      if (other.cards == 0 && hasRoom && estimator::capacityOf(other.fresh, shape, 1) > 0)
        alternatives.try_emplace(*placement.offer, other.name);
    }
  }
  for (const auto& [offer, other] : alternatives) {
    if (justified.contains(offer)) continue;
    findings.trap(
        "GpuNodesForCpuPods", subjectOf(setup.groups->groups[offer]),
        fmt::format(
            "the expander adds {} for pods that ask for no GPU, although {} could take them",
            counted(plan.bill.newNodes[offer], "GPU node"), other),
        "taint the group, or choose with --expander=priority, price or grpc");
  }
}

/// What the cluster has before anything is bought: its nodes, and those of each minSize.
kube::ResourceList standingCapacity(const Setup& setup) {
  kube::ResourceList total;
  for (const auto& object : setup.objects) {
    if (object->kind == Kind::kNode) kube::addTo(total, kube::as<kube::Node>(object)->allocatable);
  }
  for (std::size_t i = 0; i < setup.offers().size(); ++i) {
    const provider::NodeGroup& group = setup.groups->groups[i];
    for (std::int64_t size = setup.offers()[i].size; size < group.minSize; ++size)
      kube::addTo(total, group.hardware.allocatable);
  }
  return total;
}

void checkHeldJobs(const Setup& setup, Findings& findings) {
  const kube::ResourceList standing = standingCapacity(setup);
  std::set<kube::Key> started;
  for (const auto& object : setup.objects) {
    const auto job = object->kind == Kind::kPod ? kube::volcanoJobOf(*object) : std::nullopt;
    if (job) started.insert(*job);
  }
  for (const auto& object : setup.objects) {
    if (object->kind != Kind::kVolcanoJob || started.contains(object->key())) continue;
    const kube::VolcanoJobPtr job = kube::as<kube::VolcanoJob>(object);
    const kube::ResourceList needed = job->makeGroup()->minResources;
    const auto lack = std::ranges::find_if(needed, [&](const auto& entry) {
      return entry.second > kube::quantityOf(standing, entry.first);
    });
    if (job->finished || lack == needed.end()) continue;
    findings.trap(
        "GangHeldForEver", subjectOf(kube::idOf(*job)),
        fmt::format("Volcano makes its pods once the cluster has {} of {}, and at its "
                    "smallest it has {}; the autoscaler buys only for pods that exist",
                    lack->second.toString(), lack->first,
                    kube::quantityOf(standing, lack->first).toString()),
        "take `enqueue` out of Volcano's actions, raise a minSize, or use `serve --autoscale`");
  }
}

/// The specs of the pods that `object` is or makes, and that need a node bought.
std::vector<kube::PodSpecPtr> specsToPlace(const kube::ObjectPtr& object) {
  std::vector<kube::PodSpecPtr> specs;
  if (object->controller() != nullptr || object->kind == Kind::kDaemonSet) return specs;
  if (object->kind == Kind::kVolcanoJob) {
    for (const auto& task : kube::as<kube::VolcanoJob>(object)->tasks)
      specs.push_back(task.pod.spec);
  } else if (kube::isWorkload(object->kind)) {
    specs.push_back(kube::as<kube::Workload>(object)->pod.spec);
  } else if (object->kind == Kind::kPod && !kube::as<kube::Pod>(object)->isBound()) {
    specs.push_back(kube::as<kube::Pod>(object)->spec);
  }
  return specs;
}

void checkIgnoredPods(const Setup& setup, Findings& findings) {
  const kube::Taint kwokTaint{kwok::kKwokKey, "fake", kube::kNoSchedule};
  for (const auto& object : setup.objects) {
    for (const kube::PodSpecPtr& spec : specsToPlace(object)) {
      const std::string subject = subjectOf(kube::idOf(*object));
      if (setup.state.isExpendable(*spec)) {
        findings.trap(
            "ExpendablePods", subject,
            fmt::format("its priority of {} is below {}, so no node is bought or kept for it",
                        spec->priority.value_or(0), setup.settings.expendablePriorityCutoff),
            "raise its priority, or lower --expendable-pods-priority-cutoff");
      }
      if (setup.groups->kwokTaint && !kube::tolerates(spec->tolerations, kwokTaint)) {
        findings.note(
            "KwokTaintNotTolerated", subject,
            fmt::format("under `gpuscale serve` each node has the taint {}", kwokTaint.toString()),
            "to run it on fake nodes, tolerate that, or set kwokTaint: false");
      }
    }
  }
}

}  // namespace

void checkWorkloads(Setup& setup, Findings& findings) {
  estimator::Snapshot& snapshot = setup.state.snapshot();
  const estimator::Snapshot::Fork fork(snapshot);
  Warnings unheard;
  autoscaler::equipBoundPods(snapshot, unheard);
  Random random(1, "expander");
  const estimator::Plan plan =
      makePlan(snapshot, setup.question.errand, estimator::Policy::kStock, random,
               stockOptionsOf(setup.settings, *setup.groups, setup.state, unheard));
  checkPending(setup, plan, findings);
  checkIdleGpus(setup, plan, findings);
  checkHeldJobs(setup, findings);
  checkIgnoredPods(setup, findings);
}

}  // namespace gpuscale::advisor
