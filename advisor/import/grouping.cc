#include "advisor/import/grouping.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "advisor/import/devices.h"
#include "advisor/import/labels.h"
#include "advisor/import/matching.h"
#include "advisor/phrases.h"
#include "base/text.h"
#include "provider/groups/node_groups.h"

namespace gpuscale::advisor {
namespace {

void sortAndDropRepeats(std::vector<Machine>& machines, Warnings& warnings) {
  std::ranges::reverse(machines);
  std::ranges::stable_sort(machines, {}, &Machine::name);
  const auto repeats = std::ranges::unique(machines, [&](const Machine& a, const Machine& b) {
    if (a.name.empty() || a.name != b.name) return false;
    warnings.add(
        "repeated node",
        fmt::format("nodes are given more than once, such as {}; the last counts", a.name));
    return true;
  });
  machines.erase(repeats.begin(), repeats.end());
}

/// The one with the least memory, so that what fits the template fits them all.
const Machine& modelAmong(const Members& members) {
  return **std::ranges::min_element(members, {}, [](const Machine* machine) {
    return kube::quantityOf(machine->allocatable, kube::kMemory);
  });
}

/// Spreads the group over the zones of its nodes. Returns the most nodes that one has.
std::size_t applyZones(const Members& members, Proposal& group) {
  std::map<std::string, Members> byZone;
  for (const Machine* machine : members)
    byZone[machine->label(kube::kZoneLabel)].push_back(machine);
  if (byZone.size() == 1) return members.size();
  const Labels everywhere = commonLabels(members);
  std::size_t most = 0;
  for (const auto& [zone, there] : byZone) {
    most = std::max(most, there.size());
    Labels& own = group.zones[zone] = commonLabels(there);
    std::erase_if(own, [&](const auto& label) {
      return roleOfLabel(label.first) != LabelRole::kZonal || everywhere.contains(label.first);
    });
    for (const auto& [key, value] : own) group.machine.labels.erase(key);
    own.erase(kube::kZoneLabel);
  }
  return most;
}

void noteDifferences(const Members& alike, const Machine& model, Proposal& group) {
  std::set<std::string> labels;
  std::set<std::string> attributes;
  bool differInSize = false;
  for (const Machine* machine : alike) {
    const auto zone = group.zones.find(machine->label(kube::kZoneLabel));
    for (const auto& [key, value] : machine->labels) {
      const bool isOfZone =
          zone != group.zones.end() && (key == kube::kZoneLabel || zone->second.contains(key));
      if (!isOfZone && !group.machine.labels.contains(key)) labels.insert(key);
    }
    addDifferingAttributes(model, *machine, attributes);
    differInSize |=
        machine->capacity != model.capacity || machine->allocatable != model.allocatable;
  }
  if (!labels.empty())
    group.notes.push_back("labels that differ among the nodes are left out: " + listed(labels, 20));
  if (!attributes.empty()) {
    group.notes.push_back(fmt::format("the nodes' devices differ in {}; those of {} are used",
                                      listed(attributes), model.name));
  }
  if (differInSize) {
    group.notes.push_back(fmt::format(
        "the nodes differ a little in their resources; those of {} are used", model.name));
  }
}

Proposal proposalFor(const Kin& kin, const Labels& match) {
  constexpr std::int64_t kLeastGuess = 10;
  const Machine& model = modelAmong(kin.alike);
  const Members all = kin.all();
  Proposal group{.name = poolNameOf(model),
                 .origin = counted(std::ssize(all), "node"),
                 .machine = model,
                 .match = match};
  group.machine.labels = commonLabels(kin.alike);
  const auto nodes = static_cast<std::int64_t>(applyZones(all, group));
  group.maxSize = std::clamp(2 * nodes, kLeastGuess, provider::kMaxGroupSize);
  group.guess("maxSize",
              fmt::format("twice the nodes that there are, and at least {}", kLeastGuess));
  noteDifferences(kin.alike, model, group);
  if (!kin.gpuless.empty()) {
    std::vector<std::string> names;
    for (const Machine* machine : kin.gpuless) names.push_back(machine->name);
    group.notes.push_back("nodes of the pool that have no GPU are taken to lack theirs for now: " +
                          listed(names, 3));
  }
  if (match.empty() && !model.annotations.contains(provider::kGroupAnnotation))
    group.notes.emplace_back("there is no match, since no labels tell these nodes from all others");
  return group;
}

}  // namespace

std::vector<Proposal> groupNodes(std::vector<Machine> machines, Warnings& warnings) {
  sortAndDropRepeats(machines, warnings);
  const std::vector<Kin> kins = findKin(machines);
  std::vector<Proposal> groups;
  for (const Match& match : findMatches(kins))
    groups.push_back(proposalFor(kins[match.kin], match.labels));
  return groups;
}

}  // namespace gpuscale::advisor
