#include "kwok/operator/grant.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "gpu/device_plugin.h"
#include "gpu/mig_config.h"

namespace gpuscale::kwok {
namespace {

using gpu::MigStrategy;
using Labels = kube::StringMap::Entries;

constexpr const char* kMigConfigLabel = "nvidia.com/mig.config";
constexpr const char* kMigStateLabel = "nvidia.com/mig.config.state";
constexpr const char* kDynamicMigAnnotation = "run.ai/mig.config";

/// A product's name is free text, and a label's value is not.
std::string fitForLabel(std::string text) {
  constexpr std::size_t kLongestValue = 63;
  const auto isAlnum = [](unsigned char c) { return std::isalnum(c) != 0; };
  std::ranges::replace_if(text, [&](char c) { return !isAlnum(c) && c != '.' && c != '_'; }, '-');
  text.erase(text.begin(), std::ranges::find_if(text, isAlnum));
  text.resize(std::min(text.size(), kLongestValue));
  while (!text.empty() && !isAlnum(text.back())) text.pop_back();
  return text;
}

void labelVersions(const NodeTopology& topology, Labels& labels) {
  const auto setParts = [&](const std::string& version, const std::string& prefix,
                            Field::Keys names) {
    std::vector<std::string> parts = split(version, '.');
    parts.resize(names.size());
    auto part = parts.begin();
    for (const std::string_view name : names) labels[prefix + std::string(name)] = *part++;
  };
  if (const auto& driver = topology.driverVersion) {
    labels["nvidia.com/cuda.driver-version.full"] = *driver;
    setParts(*driver, "nvidia.com/cuda.driver-version.", {"major", "minor", "revision"});
    setParts(*driver, "nvidia.com/cuda.driver.", {"major", "minor", "rev"});
  }
  if (const auto& cuda = topology.cudaVersion) {
    labels["nvidia.com/cuda.runtime-version.full"] = *cuda;
    setParts(*cuda, "nvidia.com/cuda.runtime-version.", {"major", "minor"});
    setParts(*cuda, "nvidia.com/cuda.runtime.", {"major", "minor"});
  }
}

/// Empty, with the reason in `problem`, unless the cards can be cut so and offered afterwards.
std::optional<gpu::MigConfig> tryMigConfig(const gpu::Cards& cards, const std::string& name,
                                           std::string& problem) {
  try {
    gpu::MigConfig config = gpu::migConfigOf(cards.model, name);
    const auto differ = [](const auto& a, const auto& b) { return a.profile != b.profile; };
    const bool hasOneProfile =
        !config.instances.empty() &&
        std::ranges::adjacent_find(config.instances, differ) == config.instances.end();
    if (!config.isEnabled || cards.migStrategy != MigStrategy::kSingle || hasOneProfile) {
      return config;
    }
    problem = "the strategy single needs instances of exactly one profile";
  } catch (const InputError& error) {
    problem = error.what();
  }
  return std::nullopt;
}

/// Notes the outcome in `grant`, and returns what the device plugin is to see.
gpu::MigConfig configureMig(const gpu::Cards& cards, const std::string& wanted,
                            const std::string& last, Grant& grant,
                            std::vector<std::string>& notes) {
  std::string problem;
  std::optional<gpu::MigConfig> config = tryMigConfig(cards, wanted, problem);
  grant.labels[kMigStateLabel] = config ? "success" : "failed";
  grant.migConfig = wanted;
  if (!config) {
    notes.push_back(fmt::format("{}={} failed: {}", kMigConfigLabel, wanted, problem));
    config = tryMigConfig(cards, last, problem);
    grant.migConfig = config ? last : "";
  }
  if (!config || !config->isEnabled) return {};
  if (cards.migStrategy != MigStrategy::kNone) return *config;
  notes.push_back(fmt::format("{} has no effect under the MIG strategy none", kMigConfigLabel));
  return {};
}

}  // namespace

Grant grantFor(const kube::Node& node, const NodeTopology& topology,
               const std::string& lastMigConfig, std::vector<std::string>& notes) {
  Grant grant{.resources = topology.otherDevices.value_or(kube::ResourceList())};
  gpu::Cards cards = topology.cards();
  if (cards.count == 0) return grant;
  cards.model.product = fitForLabel(cards.model.product);
  if (node.meta.annotations.contains(kDynamicMigAnnotation)) {
    notes.push_back(fmt::format("the annotation {} is not supported; use the label {}",
                                kDynamicMigAnnotation, kMigConfigLabel));
  }
  gpu::MigConfig mig;
  if (const std::string wanted(node.meta.labels.get(kMigConfigLabel)); !wanted.empty()) {
    mig = configureMig(cards, wanted, lastMigConfig, grant, notes);
  }
  cards.migInstances = mig.instances;

  for (const auto& [key, value] : gpu::featureLabels(cards)) grant.labels[key] = fitForLabel(value);
  grant.labels[kFakeGpuLabel] = "true";
  labelVersions(topology, grant.labels);
  for (const auto& [name, count] : gpu::extendedResourcesOf(cards)) grant.resources[name] = count;
  if (mig.isEnabled && mig.instances.empty()) {
    grant.labels["nvidia.com/gpu.replicas"] = "0";
    grant.resources[kube::kNvidiaGpu] = kube::Quantity();
  }
  // Cards that the node had must not be counted beside these.
  for (const auto& [name, count] : node.capacity) {
    if (isNvidiaResource(name)) grant.resources.try_emplace(name);
  }
  return grant;
}

bool isNvidiaResource(std::string_view name) {
  return name == kube::kNvidiaGpu || name.starts_with(gpu::kMigResourcePrefix);
}

}  // namespace gpuscale::kwok
