#include "advisor/check/setup.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/document/field.h"
#include "base/text.h"

namespace gpuscale::advisor {
namespace {

/// True for a "GATE=BOOL" that the checks act on.
bool isCheckedGate(std::string_view setting) {
  constexpr auto kGates =
      std::to_array<std::string_view>({"DRAConsumableCapacity", "DRADeviceTaints",
                                       "DRAExtendedResource", "DRAPartitionableDevices"});
  const std::size_t mark = setting.find('=');
  return std::ranges::count(kGates, setting.substr(0, mark)) > 0 &&
         parseBoolean(setting.substr(mark + 1)).has_value();
}

/// Without those that the checks read themselves, which applyFlags would call ignored.
std::vector<std::string> flagsForDecisions(const std::vector<std::string>& given) {
  std::vector<std::string> flags;
  for (const auto& [name, value] : autoscaler::parseFlags(given)) {
    if (name == kForceDaemonSetsFlag || name == kDraFlag) continue;
    if (name == kGatesFlag) {
      std::vector<std::string> gates = split(value.text(), ',');
      std::erase_if(gates, isCheckedGate);
      flags.push_back(fmt::format("--{}={}", name, fmt::join(gates, ",")));
    } else {
      flags.push_back(fmt::format("--{}{}{}", name, value.isNull() ? "" : "=", value.text()));
    }
  }
  return flags;
}

autoscaler::Settings stockSettings(const CheckOptions& options, Warnings& warnings) {
  autoscaler::Settings settings = autoscaler::defaultsOf(options.autoscalerVersion);
  settings.planner.rules.policy = estimator::Policy::kStock;
  applyFlags(flagsForDecisions(options.flags), settings, warnings);
  return settings;
}

}  // namespace

Setup::Setup(const provider::NodeGroups& file, kube::Manifests manifests, const CheckOptions& given,
             Warnings& warnings)
    : groups(&file),
      options(given),
      settings(stockSettings(given, warnings)),
      autoscalerVersion(kube::Version::parse(given.autoscalerVersion).value_or(kube::Version())),
      kubeVersion(given.kubeVersion.value_or(autoscalerVersion)),
      objects(std::move(manifests)),
      state(settings.expendablePriorityCutoff),
      question(pose(file, objects, settings, state, warnings)) {}

std::vector<std::string> Setup::valuesOfFlag(std::string_view name) const {
  std::vector<std::string> values;
  for (const autoscaler::Flag& flag : autoscaler::parseFlags(options.flags)) {
    if (flag.name == name) values.push_back(flag.value.isNull() ? "true" : flag.value.text());
  }
  return values;
}

bool Setup::isFlagOn(std::string_view name, bool byDefault) const {
  const std::vector<std::string> values = valuesOfFlag(name);
  if (values.empty()) return byDefault;
  const Document value{fmt::format("--{}", name), values.back()};
  return Field(value).booleanOr(true);
}

std::vector<std::vector<std::string>> Setup::subjectsByDemand() const {
  std::vector<std::vector<std::string>> subjects(question.errand.demands.size());
  for (std::size_t i = 0; i < question.needs.size(); ++i)
    subjects[question.demandOf[i]].push_back(subjectOf(question.needs[i].workload));
  return subjects;
}

std::string subjectOf(const provider::NodeGroup& group) {
  return "group " + group.name;
}

std::string subjectOf(const kube::ObjectId& id) {
  const std::string_view kind =
      id.kind == kube::Kind::kVolcanoJob ? "VolcanoJob" : kube::infoOf(id.kind).name;
  return fmt::format("{} {}", kind, id.key.toString());
}

bool hasCounters(const provider::NodeGroup& group) {
  return std::ranges::any_of(
      group.pools, [](const gpu::DevicePool& pool) { return !pool.content.counterSets.empty(); });
}

}  // namespace gpuscale::advisor
