#include "simulator/scenario/steps.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "autoscaler/offline/dump.h"
#include "base/text.h"
#include "simulator/scenario/files.h"

namespace gpuscale::simulator {
namespace {

using kube::Kind;

Scale decodeScale(const Field& step) {
  const std::map<std::string, Kind> kinds = {
      {"deployment", Kind::kDeployment},   {"deploy", Kind::kDeployment},
      {"statefulset", Kind::kStatefulSet}, {"sts", Kind::kStatefulSet},
      {"replicaset", Kind::kReplicaSet},   {"rs", Kind::kReplicaSet}};
  const std::vector<std::string> parts = split(step["scale"].string(), '/');
  const auto kind = parts.size() == 2 ? kinds.find(toLower(parts[0])) : kinds.end();
  if (kind == kinds.end()) {
    step["scale"].failExpecting("deployment/NAME, statefulset/NAME or replicaset/NAME");
  }
  return {{kind->second, {step["namespace"].stringOr("default"), parts[1]}},
          step["replicas"].integer(0, kube::kMaxReplicas)};
}

Trace readTrace(const Field& step, const provider::NodeGroups& groups, Warnings& warnings) {
  const std::string format = step["format"].oneOf({"", "openb", "csv"});
  if (format == "openb" && step["columns"]) step["columns"].fail("only format: csv has columns");
  const std::filesystem::path path = pathIn(step["trace"]);
  TraceTarget target = traceTargetFor(groups, step["trace"]);
  target.schedulerName = step["schedulerName"].stringOr(target.schedulerName);
  Trace trace = format == "csv" || step["columns"]
                    ? readMappedTrace(path, step["columns"], warnings, target)
                    : readOpenbTrace(path, warnings, target);
  trace.evictable = step["evictable"].booleanOr(false);
  if (const Field speed = step["speed"]) {
    const double factor = speed.number(1e-3, 1e9);
    for (Task& task : trace.tasks) {
      const double arrival = static_cast<double>(task.arrival.count()) / factor;
      if (arrival > static_cast<double>(kLongestDuration.count()))
        speed.fail("the trace would last over 292 years");
      task.arrival = Duration(std::llround(arrival));
    }
  }
  return trace;
}

class StepReader {
 public:
  StepReader(const Scenario& scenario, kube::Admission& admission, kube::Originals* originals,
             Warnings& warnings)
      : scenario_(&scenario), admission_(&admission), originals_(originals), warnings_(&warnings) {
    for (const auto& object : scenario.cluster) everApplied_.insert(kube::idOf(*object));
  }

  Step read(const Field& field) {
    const auto keys = {"apply", "scale", "delete", "trace"};
    if (std::ranges::count_if(keys, [&](const char* key) { return bool(field[key]); }) != 1) {
      field.allowOnly({"apply", "scale", "delete", "trace", "at", "every", "times", "arrivals",
                       "runFor", "namespace", "replicas", "format", "columns", "speed", "evictable",
                       "schedulerName"});
      field.fail("expected exactly one of apply, scale, delete and trace");
    }
    Step step{.location = field.location()};
    if (field["apply"]) {
      field.allowOnly({"apply", "at", "every", "times", "arrivals", "runFor"});
      step.action = readApply(field);
    } else if (field["scale"]) {
      field.allowOnly({"scale", "at", "every", "times", "namespace", "replicas"});
      step.action = decodeScale(field);
    } else if (field["delete"]) {
      field.allowOnly({"delete", "at", "every", "times"});
      step.action = readDelete(field["delete"]);
    } else {
      field.allowOnly({"trace", "at", "format", "columns", "speed", "evictable", "schedulerName"});
      step.action = readTrace(field, scenario_->groups, *warnings_);
    }
    step.timing = Timing::decode(field, scenario_->duration);
    return step;
  }

  /// Call it once all steps are read.
  void checkTargets(const Step& step) const {
    const auto describe = [&](const kube::ObjectId& id) {
      return fmt::format("{}: nothing applies {} {}", step.location, kube::infoOf(id.kind).name,
                         id.key.toString());
    };
    if (const auto* scale = std::get_if<Scale>(&step.action)) {
      if (!everApplied_.contains(scale->target)) throw InputError(describe(scale->target));
    } else if (const auto* deletion = std::get_if<Delete>(&step.action)) {
      for (const kube::ObjectId& id : deletion->targets) {
        if (!everApplied_.contains(id)) warnings_->add(describe(id));
      }
    }
  }

 private:
  Apply readApply(const Field& field) {
    Apply apply{readManifestsIn(field["apply"], *warnings_, originals_)};
    admission_->admit(apply.objects);
    autoscaler::warnOfUnseenOverhead(apply.objects, scenario_->settings.policy(), *warnings_);
    bool anyEnds = false;
    for (const auto& object : apply.objects) {
      everApplied_.insert(kube::idOf(*object));
      anyEnds = anyEnds || isRunOnce(object->kind);
    }
    if (const Field runFor = field["runFor"]) {
      apply.runFor = RunTime::decode(runFor);
      if (!anyEnds) runFor.warn("runFor ends only Jobs and bare Pods, and the step applies none");
    }
    if (field["arrivals"] && !anyEnds)
      field["arrivals"].fail("only Jobs and bare Pods can arrive again, and the step applies none");
    return apply;
  }

  Delete readDelete(const Field& field) {
    Delete deletion;
    for (const auto& object : readManifestsIn(field, *warnings_, nullptr)) {
      deletion.targets.push_back(kube::idOf(*object));
    }
    return deletion;
  }

  const Scenario* scenario_;
  kube::Admission* admission_;
  kube::Originals* originals_;
  Warnings* warnings_;
  std::set<kube::ObjectId> everApplied_;
};

}  // namespace

std::vector<Step> readSteps(const Field& steps, const Scenario& scenario,
                            kube::Admission& admission, kube::Originals* originals,
                            Warnings& warnings) {
  StepReader reader(scenario, admission, originals, warnings);
  std::vector<Step> read = steps.each([&](const Field& step) { return reader.read(step); });
  for (const Step& step : read) reader.checkTargets(step);
  return read;
}

}  // namespace gpuscale::simulator
