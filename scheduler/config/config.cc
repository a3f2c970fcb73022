#include "scheduler/config/config.h"

#include <fmt/format.h>

#include "base/document/reader.h"
#include "base/text.h"
#include "scheduler/config/formats.h"
#include "scheduler/scoring/volcano_scorers.h"

namespace gpuscale::scheduler {

Profile decodeProfile(const Field& root, const std::string& name, Warnings& warnings) {
  constexpr std::string_view kExpected =
      "a KubeSchedulerConfiguration, or Volcano's config with actions and tiers";
  if (!root.isMap()) root.failExpecting(kExpected);
  const std::string kind = root["kind"].oneOf({"", "KubeSchedulerConfiguration", "ConfigMap"});
  if (kind == "KubeSchedulerConfiguration") return decodeKubeConfig(root, name);
  if (kind.empty()) {
    if (!root["actions"] && !root["tiers"]) root.fail(fmt::format("expected {}", kExpected));
    return decodeVolcanoConfig(root);
  }
  const auto entries = root["data"].entries();
  if (entries.size() != 1) root["data"].fail("expected one entry, the scheduler's config");
  const Field& text = entries.front().second;
  const Document inner =
      readDocument(text.string(), {.source = text.location(), .warnings = &warnings});
  return decodeProfile(Field(inner), name, warnings);
}

void checkPods(const Profiles& profiles, const kube::PodSpec& spec,
               const kube::StringMap& annotations, const std::string& where, Warnings& warnings) {
  const auto warn = [&](const std::string& message) {
    warnings.add(message, where + ": " + message);
  };
  if (!profiles.has(spec.schedulerName)) {
    warn(fmt::format("schedulerName: {} is not among the scenario's schedulers; {} stands in",
                     quote(spec.schedulerName), kDefaultSchedulerName));
  }
  const Profile& profile = profiles.of(spec);
  if (!profile.isVolcano) return;
  if (const auto ask = gpu::cardAskOf(spec, annotations); ask && !profile.cards.checks(*ask)) {
    warn(fmt::format(
        "it asks for Volcano's cards, and its scheduler has no {}; only a node's totals bound it",
        ask->isVgpu ? "deviceshare.VGPUEnable"
                    : "deviceshare.GPUSharingEnable or deviceshare.GPUNumberEnable"));
  }
  if (const auto own = ownStrategies(annotations); own && own->empty()) {
    warn(
        fmt::format("expected MostAllocated or LeastAllocated in {}, and a JSON object of whole "
                    "numbers in {}; resource-strategy-fit scores it 0",
                    kStrategyAnnotation, kWeightsAnnotation));
  }
}

}  // namespace gpuscale::scheduler
