#include "base/document/reader.h"

#include <algorithm>
#include <limits>
#include <set>

#include <fmt/format.h>

#include "base/document/text_file.h"
#include "base/error.h"
#include "base/text.h"
#include "estimator/devices/selectors.h"
#include "kube/admission.h"
#include "provider/groups/reader.h"
#include "scheduler/config/config.h"
#include "simulator/scenario/scenario.h"
#include "simulator/scenario/schedulers.h"

namespace gpuscale::simulator {
namespace {

using kube::Kind;
using provider::refuseUnsupported;

constexpr std::int64_t kMaxTimes = 10'000'000;

/// Runs `read`, and puts the field's place before the message of its error.
template <typename Read>
auto at(const Field& field, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    field.fail(error.what());
  }
}

std::filesystem::path pathIn(const Field& field) {
  std::filesystem::path path = relativeTo(field.source(), field.required("a path").string());
  std::error_code ignored;
  if (!field.hasContent() || !std::filesystem::exists(path, ignored)) {
    field.fail(fmt::format("there is no file {}", quote(path.string())));
  }
  return path;
}

/// `field` is a path, or a list of them.
kube::Manifests readManifestsIn(const Field& field, Warnings& warnings) {
  if (!field) return {};
  kube::Manifests objects = kube::readManifests(
      field.isList() ? field.each(pathIn) : std::vector{pathIn(field)}, warnings);
  estimator::checkSelectors(objects);
  return objects;
}

autoscaler::Settings decodeSettings(const Field& field, const Overrides& overrides,
                                    Warnings& warnings) {
  field.allowOnly({"policy", "version", "flags"});
  autoscaler::Settings settings =
      at(field["version"], [version = field["version"].stringOr(autoscaler::kLatestVersion)] {
        return autoscaler::defaultsOf(version);
      });
  if (overrides.autoscalerVersion) settings = autoscaler::defaultsOf(*overrides.autoscalerVersion);
  const std::string policy = field["policy"].oneOf({"", "stock", "best"});
  settings.planner.rules.policy =
      overrides.policy.value_or(estimator::policyNamed(policy.empty() ? "stock" : policy));
  at(field["flags"],
     [&, flags = field["flags"].strings()] { applyFlags(flags, settings, warnings); });
  applyFlags(overrides.autoscalerFlags, settings, warnings);
  return settings;
}

/// Each is a path, or the config itself.
scheduler::Profiles readSchedulers(const Field& field, Warnings& warnings) {
  scheduler::Profiles profiles;
  for (const auto& [name, config] : field.entries()) {
    if (config.isMap()) {
      profiles.set(name, scheduler::decodeProfile(config, name, warnings));
    } else {
      const Document document = readDocumentFile(pathIn(config), &warnings);
      profiles.set(name, scheduler::decodeProfile(Field(document), name, warnings));
    }
  }
  return profiles;
}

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

class StepReader {
 public:
  StepReader(const Scenario& scenario, kube::Admission& admission, Warnings& warnings)
      : groups_(&scenario.groups),
        duration_(scenario.duration),
        admission_(&admission),
        warnings_(&warnings) {
    for (const auto& object : scenario.cluster) everApplied_.insert(kube::idOf(*object));
  }

  Step read(const Field& field) {
    const auto keys = {"apply", "scale", "delete", "trace"};
    if (std::ranges::count_if(keys, [&](const char* key) { return bool(field[key]); }) != 1) {
      field.allowOnly({"apply", "scale", "delete", "trace", "at", "every", "times", "runFor",
                       "namespace", "replicas", "format", "evictable", "schedulerName"});
      field.fail("expected exactly one of apply, scale, delete and trace");
    }
    Step step{.location = field.location()};
    if (field["apply"]) {
      field.allowOnly({"apply", "at", "every", "times", "runFor"});
      step.action = readApply(field);
    } else if (field["scale"]) {
      field.allowOnly({"scale", "at", "every", "times", "namespace", "replicas"});
      step.action = decodeScale(field);
    } else if (field["delete"]) {
      field.allowOnly({"delete", "at", "every", "times"});
      step.action = readDelete(field["delete"]);
    } else {
      field.allowOnly({"trace", "at", "format", "evictable", "schedulerName"});
      step.action = readTrace(field);
    }
    readTiming(field, step);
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
    Apply apply{readManifestsIn(field["apply"], *warnings_)};
    admission_->admit(apply.objects);
    bool anyEnds = false;
    for (const auto& object : apply.objects) {
      everApplied_.insert(kube::idOf(*object));
      anyEnds = anyEnds || object->kind == Kind::kJob || object->kind == Kind::kVolcanoJob ||
                object->kind == Kind::kPod;
    }
    if (const Field runFor = field["runFor"]) {
      apply.runFor = runFor.duration();
      if (!anyEnds) runFor.warn("runFor ends only Jobs and bare Pods, and the step applies none");
    }
    return apply;
  }

  Delete readDelete(const Field& field) {
    Delete deletion;
    for (const auto& object : readManifestsIn(field, *warnings_)) {
      deletion.targets.push_back(kube::idOf(*object));
    }
    return deletion;
  }

  Trace readTrace(const Field& field) {
    static_cast<void>(field["format"].oneOf({"", "openb"}));
    const std::filesystem::path path = pathIn(field["trace"]);
    TraceTarget target = traceTargetFor(*groups_, field["trace"]);
    target.schedulerName = field["schedulerName"].stringOr(target.schedulerName);
    return {path.stem().string(), readOpenbTrace(path, *warnings_, target),
            field["evictable"].booleanOr(false)};
  }

  void readTiming(const Field& field, Step& step) const {
    step.at = field["at"].durationOr({});
    if (duration_ && step.at > *duration_)
      field["at"].warn("this step comes after the scenario's end");
    if (!field["every"] && field["times"].integerOr(1, 1, kMaxTimes) == 1) return;
    step.every = field["every"].duration();
    if (step.every == Duration::zero()) field["every"].failExpecting("a duration above zero");
    if (field["times"] || !duration_) {
      step.times =
          field["times"].required("a count, as the scenario has no duration").integer(1, kMaxTimes);
    } else {
      // As often as it starts before the end.
      step.times =
          divideUp(std::max(*duration_ - step.at, Duration(1)).count(), step.every.count());
    }
    if (step.times > kMaxTimes || step.times - 1 > (kLongestDuration - step.at) / step.every) {
      field["every"].fail(fmt::format("expected at most {} repeats, within 292 years", kMaxTimes));
    }
  }

  const provider::NodeGroups* groups_;
  std::optional<Duration> duration_;
  kube::Admission* admission_;
  Warnings* warnings_;
  std::set<kube::ObjectId> everApplied_;
};

}  // namespace

Scenario readScenario(const std::filesystem::path& path, const Overrides& overrides,
                      Warnings& warnings) {
  const Document document = readDocumentFile(path, &warnings);
  const Field root(document);
  provider::expectKind(root, "Scenario");
  root.allowOnly({"apiVersion", "kind", "nodeGroups", "seed", "duration", "autoscaler",
                  "schedulers", "cluster", "steps", "expect"});
  refuseUnsupported(root["expect"], "expectations");

  Scenario scenario;
  const Field groups = root["nodeGroups"].required("a path, or a list of node groups");
  scenario.groups = groups.isList() ? provider::decodeNodeGroupList(groups, warnings)
                                    : provider::readNodeGroups(pathIn(groups), warnings);
  scenario.seed = overrides.seed.value_or(
      root["seed"].integerOr(1, 0, std::numeric_limits<std::int64_t>::max()));
  if (const Field duration = root["duration"]) scenario.duration = duration.duration();
  scenario.settings = decodeSettings(root["autoscaler"], overrides, warnings);
  autoscaler::warnOfUnmodelled(scenario.groups, scenario.settings, warnings);
  scenario.schedulers = readSchedulers(root["schedulers"], warnings);

  kube::Admission admission(warnings);
  scenario.cluster = readManifestsIn(root["cluster"], warnings);
  admission.admit(scenario.cluster);
  if (std::ranges::count(scenario.cluster, Kind::kNode, &kube::Object::kind) > 0) {
    root["cluster"].warn(
        "its Nodes stay for the whole run, and count towards no group's size or cost");
  }
  StepReader reader(scenario, admission, warnings);
  for (const Field& step : root["steps"].items()) scenario.steps.push_back(reader.read(step));
  for (const Step& step : scenario.steps) reader.checkTargets(step);
  checkSchedulers(scenario, root["schedulers"], warnings);
  return scenario;
}

}  // namespace gpuscale::simulator
