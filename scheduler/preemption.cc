#include "scheduler/preemption.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include "estimator/filters.h"
#include "scheduler/cards.h"
#include "scheduler/placer.h"

namespace gpuscale::scheduler {
namespace {

using estimator::NodeId;
using estimator::Shape;
using kube::PodPtr;

bool canBeVictim(const PodPtr& pod) {
  return pod && pod->isBound() && pod->isActive() && !pod->isDaemonSetPod() && !pod->isMirror();
}

std::int32_t priorityOf(const kube::Pod& pod) {
  return pod.spec->priority.value_or(0);
}

Time startOf(const kube::Pod& pod) {
  return pod.started.value_or(pod.meta.created);
}

bool isLessImportant(const PodPtr& a, const PodPtr& b) {
  return std::tuple(priorityOf(*a), startOf(*b), b->key()) <
         std::tuple(priorityOf(*b), startOf(*a), a->key());
}

/// kube-scheduler stops looking once it has this many nodes to choose from.
std::int64_t candidatesToFind(std::int64_t nodes) {
  return std::max<std::int64_t>(nodes / 10, 100);
}

/// Keeps pods out of a snapshot for as long as it lives.
class Absence {
 public:
  Absence(estimator::Snapshot& snapshot, std::vector<PodPtr> pods)
      : snapshot_(&snapshot), pods_(std::move(pods)) {
    for (const PodPtr& pod : pods_) snapshot_->updatePod(pod, nullptr);
  }
  Absence(const Absence&) = delete;
  Absence& operator=(const Absence&) = delete;
  ~Absence() {
    for (const PodPtr& pod : pods_) snapshot_->updatePod(nullptr, pod);
  }

  [[nodiscard]] const std::vector<PodPtr>& pods() const { return pods_; }

  /// Lets these of its pods back for good, if `stillFits()` with them there.
  template <typename StillFits>
  bool reprieve(std::span<const PodPtr> pods, const StillFits& stillFits) {
    for (const PodPtr& pod : pods) snapshot_->updatePod(nullptr, pod);
    if (!stillFits()) {
      for (const PodPtr& pod : pods) snapshot_->updatePod(pod, nullptr);
      return false;
    }
    const std::set<PodPtr> spared(pods.begin(), pods.end());
    std::erase_if(pods_, [&](const PodPtr& pod) { return spared.contains(pod); });
    return true;
  }

 private:
  estimator::Snapshot* snapshot_;
  std::vector<PodPtr> pods_;
};

/// Lets back all that it can, the earlier ones first. It halves, so that many cost few trials.
template <typename StillFits>
void reprieveMost(Absence& absence, std::span<const PodPtr> pods, const StillFits& stillFits) {
  if (absence.reprieve(pods, stillFits) || pods.size() <= 1) return;
  reprieveMost(absence, pods.first(pods.size() / 2), stillFits);
  reprieveMost(absence, pods.subspan(pods.size() / 2), stillFits);
}

}  // namespace

struct Preemption::Candidate {
  NodeId node = 0;
  Pods victims;  // Never empty.
  std::int64_t brokenBudgets = 0;

  /// The lowest is chosen.
  [[nodiscard]] auto harm() const {
    const kube::Pod& foremost = **std::ranges::max_element(victims, isLessImportant);
    // Counted from the lowest there is, so that a further victim never lessens the sum.
    std::int64_t sum = 0;
    for (const PodPtr& pod : victims)
      sum += std::int64_t{priorityOf(*pod)} - std::numeric_limits<std::int32_t>::min();
    return std::tuple(brokenBudgets, priorityOf(foremost), sum, victims.size(),
                      -startOf(foremost).time_since_epoch());
  }
};

void Preemption::updatePod(const PodPtr& before, const PodPtr& after) {
  if (canBeVictim(after)) ++priorities_[priorityOf(*after)];
  if (canBeVictim(before) && --priorities_[priorityOf(*before)] == 0)
    priorities_.erase(priorityOf(*before));
}

void Preemption::updateBudget(const kube::BudgetPtr& before, const kube::BudgetPtr& after) {
  if (before) budgets_.erase(before->key());
  if (after) budgets_[after->key()] = after;
}

bool Preemption::isAllowed(const Shape& shape) const {
  return shape.spec->preempts && context_->profiles.of(*shape.spec).preemption.isOn;
}

bool Preemption::mightHelp(const Shape& shape, NodeId id) const {
  const estimator::NodeState& node = context_->snapshot[id];
  if (!node.isPresent() || priorities_.empty() || priorities_.begin()->first >= shape.priority)
    return false;
  std::optional<estimator::Room> room;
  for (const estimator::Resident& resident : node.residents) {
    if (resident.shape->priority >= shape.priority || !canBeVictim(resident.pod)) continue;
    if (!room) room = node.room;
    room->charge(*resident.shape, -resident.count);
  }
  return room && room->fits(bySums(shape)) && estimator::admits(*node.node, shape);
}

bool Preemption::mightHelp(const Shape& shape) const {
  if (priorities_.empty() || priorities_.begin()->first >= shape.priority) return false;
  for (NodeId id = 0; id < context_->snapshot.nodes().size(); ++id) {
    if (mightHelp(shape, id)) return true;
  }
  return false;
}

std::vector<Decision> Preemption::makeRoom(const PodPtr& pod, const estimator::ShapePtr& shape) {
  const std::size_t places = context_->snapshot.nodes().size();
  const std::int64_t enough = candidatesToFind(context_->snapshot.nodeCount());
  const std::size_t offset = context_->random.below(places);
  Filter filter(*context_, *shape);
  std::vector<Candidate> candidates;
  bool keepsBudgets = false;
  for (std::size_t i = 0; i < places && (!keepsBudgets || std::ssize(candidates) < enough); ++i) {
    std::optional<Candidate> candidate = candidateOn((offset + i) % places, *shape, filter);
    if (!candidate) continue;
    keepsBudgets = keepsBudgets || candidate->brokenBudgets == 0;
    candidates.push_back(*std::move(candidate));
  }
  if (candidates.empty()) return {};

  const Candidate& best = *std::ranges::min_element(candidates, {}, &Candidate::harm);
  const Absence absence(context_->snapshot, best.victims);
  Decision decision = Placer(*context_).placeOn(best.node, pod, shape);
  decision.victims = best.victims;
  return {std::move(decision)};
}

std::vector<Decision> Preemption::makeRoom(Gang& gang) {
  const estimator::PendingPods::Batches& batches = gang.pending.batches();
  std::vector<NodeId> nodes;
  for (NodeId id = 0; id < context_->snapshot.nodes().size(); ++id) {
    const auto gains = [&](const auto& entry) { return mightHelp(*entry.second.shape, id); };
    if (std::ranges::any_of(batches, gains)) nodes.push_back(id);
  }
  const Shape& lowest = *batches.rbegin()->second.shape;
  Pods pods = eligible(lowerPods(lowest.priority, nodes), *lowest.spec);
  std::erase_if(pods, [&](const PodPtr& pod) { return gangs_->of(*pod) == &gang; });
  putProtectedFirst(pods);

  // The last trial that succeeds is made with just the victims absent.
  std::vector<Decision> decisions;
  const auto starts = [&] {
    GangTrial trial = Placer(*context_).placeQuorum(gang);
    if (trial.decisions.empty()) return false;
    decisions = std::move(trial.decisions);
    return true;
  };
  Absence absence(context_->snapshot, pods);
  if (!starts()) return {};
  reprieveMost(absence, pods, starts);
  decisions.front().victims = absence.pods();
  return decisions;
}

Preemption::Pods Preemption::lowerPods(std::int32_t priority, std::span<const NodeId> nodes) const {
  Pods pods;
  for (const NodeId id : nodes) {
    for (const estimator::Resident& resident : context_->snapshot[id].residents) {
      if (resident.shape->priority < priority && canBeVictim(resident.pod))
        pods.push_back(resident.pod);
    }
  }
  std::ranges::sort(pods, isLessImportant);
  return pods;
}

Preemption::Pods Preemption::eligible(const Pods& pods, const kube::PodSpec& preemptor) const {
  const Profile& profile = context_->profiles.of(preemptor);
  std::map<const Gang*, std::int64_t> taken;
  Pods result;
  for (const PodPtr& pod : pods) {
    if (profile.isVolcano && pod->spec->schedulerName != preemptor.schedulerName) continue;
    if (profile.preemption.sparesSystemPods && pod->meta.ns == "kube-system") continue;
    const Gang* gang = profile.preemption.sparesQuorums ? gangs_->of(*pod) : nullptr;
    if (gang != nullptr && gang->group &&
        gang->started().total() - ++taken[gang] < gang->group->quorum.pods) {
      continue;
    }
    result.push_back(pod);
  }
  std::ranges::reverse(result);
  return result;
}

std::int64_t Preemption::putProtectedFirst(Pods& pods) const {
  std::set<PodPtr> guarded;
  for (const auto& [key, budget] : budgets_) {
    std::int64_t allowed = budget->disruptionsAllowed.value_or(0);
    for (const PodPtr& pod : pods) {
      if (budget->covers(*pod) && --allowed < 0) guarded.insert(pod);
    }
  }
  std::ranges::stable_partition(pods, [&](const PodPtr& pod) { return guarded.contains(pod); });
  return std::ssize(guarded);
}

std::optional<Preemption::Candidate> Preemption::candidateOn(NodeId id, const Shape& shape,
                                                             Filter& filter) const {
  if (!mightHelp(shape, id) || filter.brokenProportion(context_->snapshot[id]) != nullptr)
    return std::nullopt;
  Pods pods = eligible(lowerPods(shape.priority, {&id, 1}), *shape.spec);
  const std::int64_t guarded = putProtectedFirst(pods);
  const auto fits = [&] {
    filter.noteChange();
    return filter.passes(id);
  };
  Absence absence(context_->snapshot, pods);
  if (!fits()) return std::nullopt;
  Candidate candidate{id};
  for (std::int64_t i = 0; i < std::ssize(pods); ++i) {
    if (!absence.reprieve({&pods[i], 1}, fits) && i < guarded) ++candidate.brokenBudgets;
  }
  candidate.victims = absence.pods();
  if (candidate.victims.empty()) return std::nullopt;
  return candidate;
}

}  // namespace gpuscale::scheduler
