#include "simulator/scenario/player.h"

#include <fmt/format.h>

#include "base/error.h"
#include "kwok/kubelet/pod_runner.h"

namespace gpuscale::simulator {

Player::Player(kwok::Clock& clock, Stage& stage, const Scenario& scenario)
    : clock_(&clock),
      stage_(&stage),
      scenario_(&scenario),
      start_(clock.now()),
      lastPlayed_(start_),
      timer_(clock, [this] { playNext(); }) {
  std::map<std::string, int> alike;
  for (const Step& step : scenario.steps) {
    const auto* apply = std::get_if<Apply>(&step.action);
    std::string name = apply != nullptr && !apply->objects.empty()
                           ? workloadKey(kube::idOf(*apply->objects.back()))
                           : "";
    name += fmt::format(" {}", alike[name]++);
    cursors_.push_back({{step.timing, Random(scenario.seed, "arrivals of " + name)},
                        Random(scenario.seed, "run times of " + name)});
    if (const auto* deletion = std::get_if<Delete>(&step.action))
      everDeleted_.insert(deletion->targets.begin(), deletion->targets.end());
    scheduleNext(cursors_.size() - 1);
  }
  // What is there from the start goes with the later runs of its name.
  for (const auto& object : scenario.cluster) {
    if (!isRunOnce(object->kind)) continue;
    const kube::ObjectId id = kube::idOf(*object);
    if (everDeleted_.contains(id)) runs_[id].names.push_back(id.key.name);
  }
  if (!isDone()) timer_.runBy(due_.begin()->first);
}

void Player::scheduleNext(std::size_t index) {
  const Step& step = scenario_->steps[index];
  Cursor& cursor = cursors_[index];
  if (const auto* trace = std::get_if<Trace>(&step.action)) {
    if (cursor.turn < trace->tasks.size())
      due_.emplace(start_ + step.timing.at + trace->tasks[cursor.turn].arrival, index);
  } else if (const std::optional<Duration> moment = cursor.timetable.next()) {
    due_.emplace(start_ + *moment, index);
  }
}

void Player::playNext() {
  const std::size_t index = due_.extract(due_.begin()).value().second;
  const Step& step = scenario_->steps[index];
  std::visit([&](const auto& action) { play(step, action, cursors_[index]); }, step.action);
  ++cursors_[index].turn;
  lastPlayed_ = clock_->now();
  scheduleNext(index);
  if (!isDone()) timer_.runBy(due_.begin()->first);
}

void Player::play(const Step& /*step*/, const Apply& apply, Cursor& cursor) {
  for (const auto& object : apply.objects) {
    if (!isRunOnce(object->kind)) {
      stage_->put(object);
    } else {
      startRun(object,
               apply.runFor ? std::optional(apply.runFor->draw(cursor.runTimes)) : std::nullopt);
    }
  }
}

void Player::play(const Step& step, const Scale& scale, Cursor& /*cursor*/) {
  if (stage_->scale(scale.target, scale.replicas)) return;
  throw InputError(fmt::format("{}: {} does not exist at {}", step.location,
                               workloadKey(scale.target), formatDuration(clock_->now() - start_)));
}

void Player::play(const Step& /*step*/, const Delete& deletion, Cursor& /*cursor*/) {
  for (const kube::ObjectId& id : deletion.targets) {
    const auto runs = runs_.extract(id);
    for (const std::string& name : runs ? runs.mapped().names : std::vector{id.key.name})
      stage_->remove({id.kind, {id.key.ns, name}});
  }
}

/// A bare pod keeps its node, for want of a controller. A Job's pod can be evicted, and is
/// replaced.
void Player::play(const Step& /*step*/, const Trace& trace, Cursor& cursor) {
  const Task& task = trace.tasks[cursor.turn];
  std::shared_ptr<kube::Object> object;
  if (trace.evictable) {
    const auto job = std::make_shared<kube::Workload>(kube::Kind::kJob);
    job->pod.spec = task.spec;
    object = job;
  } else {
    const auto pod = std::make_shared<kube::Pod>();
    pod->spec = task.spec;
    object = pod;
  }
  object->meta.ns = "default";
  kube::StringMap::Entries annotations = {{kWorkloadAnnotation, trace.workloads[task.workload]},
                                          {kwok::kRunForAnnotation, formatDuration(task.runTime)}};
  if (!task.gpuTypes.empty()) annotations[kGpuTypesAnnotation] = task.gpuTypes;
  stage_->start(object, task.name, annotations);
}

/// Each apply of a Job or a Pod is a run of its own: train, train-2, train-3.
void Player::startRun(const kube::ObjectPtr& manifest, const std::optional<Duration>& runFor) {
  const kube::ObjectId id = kube::idOf(*manifest);
  Runs& runs = runs_[id];
  if (++runs.count == 1) runs.workload = workloadKey(id);
  kube::StringMap::Entries annotations = {{kWorkloadAnnotation, runs.workload}};
  if (runFor) annotations[kwok::kRunForAnnotation] = formatDuration(*runFor);
  std::string name = stage_->start(
      manifest, runs.count == 1 ? id.key.name : fmt::format("{}-{}", id.key.name, runs.count),
      annotations);
  if (everDeleted_.contains(id)) runs.names.push_back(std::move(name));
}

Duration likelySpanOf(const Scenario& scenario) {
  Duration last{};
  for (const Step& step : scenario.steps) {
    const auto* trace = std::get_if<Trace>(&step.action);
    const bool hasTasks = trace != nullptr && !trace->tasks.empty();
    last = std::max(
        last, step.timing.likelyEnd() + (hasTasks ? trace->tasks.back().arrival : Duration()));
  }
  return scenario.duration.value_or(last);
}

}  // namespace gpuscale::simulator
