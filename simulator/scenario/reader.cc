#include "base/document/reader.h"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "autoscaler/offline/dump.h"
#include "base/document/text_file.h"
#include "base/text.h"
#include "provider/groups/reader.h"
#include "scheduler/config/config.h"
#include "simulator/scenario/files.h"
#include "simulator/scenario/schedulers.h"
#include "simulator/scenario/steps.h"

namespace gpuscale::simulator {
namespace {

autoscaler::Settings decodeSettings(const Field& field, const Overrides& overrides,
                                    Warnings& warnings) {
  field.allowOnly({"policy", "version", "flags"});
  autoscaler::Settings settings =
      readAt(field["version"], [version = field["version"].stringOr(autoscaler::kLatestVersion)] {
        return autoscaler::defaultsOf(version);
      });
  if (overrides.autoscalerVersion) settings = autoscaler::defaultsOf(*overrides.autoscalerVersion);
  const std::string policy = field["policy"].oneOf({"", "stock", "best"});
  settings.planner.rules.policy =
      overrides.policy.value_or(estimator::policyNamed(policy.empty() ? "stock" : policy));
  readAt(field["flags"],
         [&, flags = field["flags"].strings()] { applyFlags(flags, settings, warnings); });
  applyFlags(overrides.autoscalerFlags, settings, warnings);
  return settings;
}

/// Each is a path, or the config itself.
scheduler::Profiles readSchedulers(const Field& field, const Overrides& overrides,
                                   Warnings& warnings) {
  scheduler::Profiles profiles;
  const auto readFile = [&](const std::string& name, const std::filesystem::path& path) {
    const Document document = readDocumentFile(path, &warnings);
    profiles.set(name, scheduler::decodeProfile(Field(document), name, warnings));
  };
  for (const auto& [name, config] : field.entries()) {
    if (config.isMap()) {
      profiles.set(name, scheduler::decodeProfile(config, name, warnings));
    } else {
      readFile(name, pathIn(config));
    }
  }
  for (const auto& [name, path] : overrides.schedulers) readFile(name, path);
  return profiles;
}

provider::NodeGroups readGroups(const Field& field, const Overrides& overrides,
                                Warnings& warnings) {
  if (overrides.nodeGroups) return provider::readNodeGroups(*overrides.nodeGroups, warnings);
  if (field.isList()) return provider::decodeNodeGroupList(field, warnings);
  return provider::readNodeGroups(pathIn(field.required("a path, or a list of node groups")),
                                  warnings);
}

void warnOfUnclaimedNodes(const Scenario& scenario, const Field& field) {
  std::vector<std::string> unclaimed;
  for (const auto& object : scenario.cluster) {
    if (object->kind == kube::Kind::kNode &&
        scenario.groups.claimantOf(*kube::as<kube::Node>(object)) == nullptr)
      unclaimed.push_back(object->meta.name);
  }
  if (unclaimed.empty()) return;
  field.warn(fmt::format(
      "no group's `match` claims {}, such as {}; those stay for the whole run, and cost nothing",
      counted(std::ssize(unclaimed), "Node"), unclaimed.front()));
}

void addTemplateFiles(const Field& groups, std::vector<std::filesystem::path>& paths) {
  for (const Field& group : groups.items()) {
    const Field file = group["template"];
    if (file && !file.isList() && !file.isMap())
      paths.push_back(relativeTo(file.source(), file.string()));
  }
}

std::vector<std::filesystem::path> groupFilesOf(const Field& field, const Overrides& overrides) {
  std::vector<std::filesystem::path> paths;
  if (overrides.nodeGroups || (field && !field.isList())) {
    paths.push_back(overrides.nodeGroups ? *overrides.nodeGroups : pathIn(field));
    const Document groups = readDocumentFile(paths.front(), nullptr);
    addTemplateFiles(Field(groups)["nodeGroups"], paths);
  } else {
    addTemplateFiles(field, paths);
  }
  return paths;
}

}  // namespace

std::vector<std::filesystem::path> pathsNamedBy(const Document& document,
                                                const Overrides& overrides) {
  const Field root(document);
  provider::expectKind(root, "Scenario");
  std::vector<std::filesystem::path> paths = groupFilesOf(root["nodeGroups"], overrides);
  const auto add = [&](const Field& field) {
    std::ranges::copy(pathsIn(field), std::back_inserter(paths));
  };
  for (const auto& [name, config] : root["schedulers"].entries()) {
    if (!config.isMap()) add(config);
  }
  for (const auto& [name, path] : overrides.schedulers) paths.push_back(path);
  add(root["cluster"]);
  for (const Field& step : root["steps"].items()) {
    for (const char* key : {"apply", "delete", "trace"}) add(step[key]);
  }
  return paths;
}

Scenario readScenario(const std::filesystem::path& path, const Overrides& overrides,
                      Warnings& warnings) {
  return decodeScenario(readDocumentFile(path, &warnings), overrides, warnings);
}

Scenario decodeScenario(Document document, const Overrides& overrides, Warnings& warnings) {
  document.warnings = &warnings;
  const Field root(document);
  provider::expectKind(root, "Scenario");
  root.allowOnly({"apiVersion", "kind", "nodeGroups", "seed", "duration", "autoscaler",
                  "schedulers", "cluster", "steps", "expect", "sweep"});

  Scenario scenario{.name = document.source};
  scenario.expectations = root["expect"].each(Expectation::decode);
  scenario.groups = readGroups(root["nodeGroups"], overrides, warnings);
  scenario.seed = overrides.seed.value_or(
      root["seed"].integerOr(1, 0, std::numeric_limits<std::int64_t>::max()));
  if (const Field duration = root["duration"]) scenario.duration = duration.duration();
  scenario.settings = decodeSettings(root["autoscaler"], overrides, warnings);
  autoscaler::warnOfUnmodelled(scenario.groups, scenario.settings, warnings);
  scenario.schedulers = readSchedulers(root["schedulers"], overrides, warnings);
  if (overrides.isLive && root["schedulers"])
    root["schedulers"].warn("a live run is scheduled by the cluster's own schedulers");

  kube::Admission admission(warnings);
  kube::Originals* originals = overrides.isLive ? &scenario.originals : nullptr;
  scenario.cluster = readManifestsIn(root["cluster"], warnings, originals);
  admission.admit(scenario.cluster);
  warnOfUnclaimedNodes(scenario, root["cluster"]);
  autoscaler::warnOfUnseenOverhead(scenario.cluster, scenario.settings.policy(), warnings);
  scenario.steps = readSteps(root["steps"], scenario, admission, originals, warnings);
  auto configured = root["schedulers"].entries();
  for (const auto& [name, path] : overrides.schedulers)
    configured.emplace_back(name, root["sweep"]["schedulers"][name]);
  checkSchedulers(scenario, configured, warnings);

  const KnownKeys known = scenario.expectations.empty() ? KnownKeys() : keysOf(scenario);
  for (const Expectation& expectation : scenario.expectations) expectation.checkKeys(known);
  return scenario;
}

}  // namespace gpuscale::simulator
