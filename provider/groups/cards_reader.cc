#include "provider/groups/cards_reader.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "gpu/device_plugin.h"
#include "gpu/dra_driver.h"
#include "kube/codec/codec.h"
#include "kube/names.h"

namespace gpuscale::provider {
namespace {

using gpu::Exposure;
using gpu::MigStrategy;

gpu::Model decodeModel(const Field& field) {
  gpu::Model model;
  if (const Field name = field["model"]) {
    const std::optional<gpu::Model> known = gpu::findModel(name.string());
    std::vector<std::string_view> names;
    for (const gpu::Model& entry : gpu::catalog()) names.emplace_back(entry.name);
    if (!known) {
      name.fail(
          fmt::format("{} is not in the catalog (give product and memory for another card); {}",
                      quote(name.string()), suggest(name.string(), names)));
    }
    model = *known;
  } else if (!field["product"] || !field["memory"]) {
    field.fail("expected a model, or both product and memory");
  }
  if (const Field product = field["product"]) {
    model.product = product.string();
    const std::string label = gpu::toLabelValue(model.product);
    if (label.empty() || !kube::isLabelValue(label)) product.failExpecting(kube::kLabelValueForm);
    if (model.name.empty()) model.name = label;
  }
  if (const Field memory = field["memory"]) {
    model.memoryMib = kube::decodeQuantity(memory).value() / (std::int64_t{1} << 20U);
    if (model.memoryMib < 1) memory.failExpecting("one card's memory with its unit, such as 24Gi");
  }
  return model;
}

Exposure decodeExposure(const Field& field, const gpu::Model& model) {
  const std::string name = field.oneOf({"", "device-plugin", "dra", "volcano", "volcano-vgpu"});
  if (name.starts_with("volcano")) {
    if (model.vendor != gpu::Vendor::kNvidia)
      field.fail("Volcano's device plugins offer only NVIDIA's cards");
    return name == "volcano" ? Exposure::kVolcano : Exposure::kVolcanoVgpu;
  }
  if (name != "dra") return Exposure::kDevicePlugin;
  if (gpu::draDriverOf(model.vendor).empty()) {
    field.fail(
        fmt::format("no DRA driver is known for {}; give its slices with `template`", model.name));
  }
  return Exposure::kDra;
}

std::vector<gpu::MigInstance> decodeInstances(const Field& field, const gpu::Model& model) {
  const std::span<const gpu::MigProfile> profiles = gpu::migProfilesOf(model.name);
  std::vector<const gpu::MigProfile*> wanted;
  for (const auto& [name, count] : field.entries()) {
    const gpu::MigProfile* profile = gpu::findMigProfile(profiles, name);
    if (profile == nullptr) {
      std::vector<std::string_view> names;
      for (const gpu::MigProfile& known : profiles) names.emplace_back(known.name);
      count.fail(
          fmt::format("{} has no such profile; it has {}", model.name, fmt::join(names, ", ")));
    }
    wanted.insert(wanted.end(), count.integer(0, 1024), profile);
  }
  try {
    return gpu::layOutMig(profiles, wanted);
  } catch (const InputError& error) {
    field.fail(fmt::format("{}; the counts are for each card", error.what()));
  }
}

void decodeMig(const Field& field, gpu::Cards& cards) {
  field.allowOnly({"strategy", "profiles"});
  const Field profiles = field["profiles"];
  const std::string strategy = field["strategy"].oneOf({"", "none", "single", "mixed", "dynamic"});
  const bool cutsCards = profiles.hasContent() || strategy == "dynamic";
  if (cutsCards && gpu::migProfilesOf(cards.model.name).empty()) {
    field.fail(fmt::format("{} has no MIG; A30, A100, H100, H200 and B200 have", cards.model.name));
  }
  if (profiles.hasContent() && (strategy == "none" || strategy == "dynamic")) {
    profiles.fail(fmt::format("expected none with the strategy {}", strategy));
  }
  if (profiles.hasContent()) cards.migInstances = decodeInstances(profiles, cards.model);

  if (strategy == "dynamic") {
    if (cards.exposure != Exposure::kDra) field["strategy"].fail("dynamic needs `expose: dra`");
    cards.migStrategy = MigStrategy::kDynamic;
  } else if (strategy == "single") {
    const auto differ = [](const auto& a, const auto& b) { return a.profile != b.profile; };
    if (std::ranges::adjacent_find(cards.migInstances, differ) != cards.migInstances.end()) {
      profiles.fail("expected one profile with the strategy single; mixed allows several");
    }
    cards.migStrategy = MigStrategy::kSingle;
  } else if (strategy == "mixed" || cutsCards) {
    cards.migStrategy = MigStrategy::kMixed;
  }
}

}  // namespace

gpu::Cards decodeCards(const Field& field) {
  field.allowOnly({"model", "product", "memory", "count", "expose", "timeSlices", "mig"});
  gpu::Cards cards{decodeModel(field), field["count"].integer(1, 1024)};
  cards.exposure = decodeExposure(field["expose"], cards.model);
  decodeMig(field["mig"], cards);
  const Field slices = field["timeSlices"];
  cards.timeSlices = slices.integerOr(1, 1, 1024);
  const bool isVolcanos =
      cards.exposure == Exposure::kVolcano || cards.exposure == Exposure::kVolcanoVgpu;
  if (isVolcanos && (cards.timeSlices > 1 || !cards.migInstances.empty())) {
    field["expose"].fail(
        "Volcano shares whole cards by itself; expected no timeSlices and no MIG profiles");
  }
  if (cards.timeSlices > 1 && cards.exposure == Exposure::kDra) {
    slices.fail(
        "only the device plugin makes replicas; under DRA, pods share a card by naming one "
        "ResourceClaim");
  }
  if (cards.timeSlices > 1 && cards.model.vendor != gpu::Vendor::kNvidia) {
    slices.fail("only NVIDIA's device plugin makes replicas");
  }
  return cards;
}

}  // namespace gpuscale::provider
