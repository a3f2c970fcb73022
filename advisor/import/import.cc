#include "advisor/import/import.h"

#include <algorithm>
#include <iterator>
#include <map>

#include <fmt/format.h>

#include "advisor/import/group_file.h"
#include "advisor/import/grouping.h"
#include "advisor/import/kwok_provider.h"
#include "advisor/import/naming.h"
#include "advisor/import/operator_topology.h"
#include "advisor/import/sources.h"
#include "advisor/phrases.h"
#include "base/document/reader.h"
#include "base/error.h"
#include "gpu/accelerators.h"
#include "kwok/operator/topology.h"
#include "provider/groups/reader.h"

namespace gpuscale::advisor {
namespace {

/// The cloud's own GPU label, if it is on just those groups that cluster-autoscaler needs it on.
std::string cloudGpuLabel(const std::vector<Proposal>& groups) {
  for (const char* key : {"cloud.google.com/gke-accelerator", "k8s.amazonaws.com/accelerator",
                          "kubernetes.azure.com/accelerator"}) {
    const auto hasIt = [&](const Proposal& group) { return group.machine.labels.contains(key); };
    const auto agrees = [&](const Proposal& group) {
      return hasIt(group) == gpu::autoscalerGpuIn(group.machine.capacity).has_value();
    };
    if (std::ranges::any_of(groups, hasIt) && std::ranges::all_of(groups, agrees)) return key;
  }
  return "";
}

void guessMissingResources(Proposal& group) {
  constexpr std::int64_t kCoresPerCard = 8;
  constexpr std::int64_t kGibPerCard = 64;
  Machine& machine = group.machine;
  const std::int64_t cards = std::clamp<std::int64_t>(machine.cards(), 1, kwok::kMaxCardsPerNode);
  const auto fill = [&](const char* name, const kube::Quantity& amount, const std::string& how) {
    if (!kube::quantityOf(machine.capacity, name).isZero()) return;
    machine.offer(name, amount);
    group.guess(name, how + " for each card, and at least that");
  };
  fill(kube::kCpu, kube::Quantity(cards * kCoresPerCard), fmt::format("{} cores", kCoresPerCard));
  fill(kube::kMemory, mebibytes(cards * kGibPerCard * 1024), fmt::format("{}Gi", kGibPerCard));
}

void noteUnknownGpus(Proposal& group) {
  std::vector<std::string> names;
  for (const auto& [name, amount] : group.machine.capacity) {
    const bool mayBeGpu = name.find("gpu") != std::string::npos && !amount.isZero();
    if (mayBeGpu && !gpu::isAccelerator(name, {})) names.push_back(name);
  }
  if (names.empty()) return;
  group.notes.push_back(fmt::format(
      "kept as plain resources, not as GPUs: {}; name one that counts cards under `accelerators`",
      listed(names)));
}

/// One line for each note, with the groups that have it.
void warnOfNotes(const std::vector<Proposal>& groups, Warnings& warnings) {
  std::map<std::string, std::vector<std::string>> namesByNote;
  for (const Proposal& group : groups) {
    for (const std::string& note : group.notes) namesByNote[note].push_back(group.name);
  }
  for (const auto& [note, names] : namesByNote) {
    const bool isAll = names.size() > 2 && names.size() == groups.size();
    warnings.add(fmt::format("{}: {}", isAll ? "all groups" : listed(names), note));
  }
  warnings.add(
      "the files give no prices and no boot times; add pricePerHour and boot to each group");
}

}  // namespace

std::string importGroups(std::span<const std::filesystem::path> paths, Warnings& warnings) {
  Sources sources = readSources(paths, warnings);
  GroupFile file{.classes = sources.classes};
  addKwokGroups(sources, file, warnings);
  const auto add = [&](std::vector<Proposal> groups) {
    std::ranges::move(groups, std::back_inserter(file.groups));
  };
  add(groupNodes(std::move(sources.nodes), warnings));
  add(operatorGroups(sources));
  add(std::move(sources.traced));
  if (file.groups.empty()) {
    throw InputError(fmt::format("{}: no node is described there; expected {}",
                                 listed(sources.names), kImportedForms));
  }
  for (Proposal& group : file.groups) {
    guessMissingResources(group);
    noteUnknownGpus(group);
  }
  if (file.gpuLabel.empty()) file.gpuLabel = cloudGpuLabel(file.groups);
  nameGroups(file.groups);
  warnOfNotes(file.groups, warnings);

  // What no node group can be is refused now, and not by the next command.
  std::string text = toText(file);
  const Document printed = readDocument(text, {.source = "the imported groups"});
  provider::decodeNodeGroups(Field(printed), warnings);
  return text;
}

}  // namespace gpuscale::advisor
