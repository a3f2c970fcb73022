#include "advisor/import/kinship.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

#include "advisor/import/devices.h"
#include "advisor/import/labels.h"
#include "gpu/accelerators.h"
#include "kube/node.h"

namespace gpuscale::advisor {
namespace {

/// All in which the nodes of one group agree exactly.
std::string signatureOf(const Machine& machine) {
  std::set<std::string> taints;
  for (const kube::Taint& taint : machine.taints) taints.insert(taint.toString());
  std::string text = fmt::format("{}\n{}\n{}\n", poolNameOf(machine), fmt::join(taints, " "),
                                 machine.label(kube::kZoneLabel).empty());
  for (const auto& [key, value] : machine.labels) {
    const LabelRole role = roleOfLabel(key);
    if (role <= LabelRole::kDefining || role == LabelRole::kPlatform)
      text += fmt::format("{}={}\n", key, value);
  }
  return text + deviceSignatureOf(machine);
}

/// Machines of one type differ a little in memory and disk. The margin is cluster-autoscaler's.
bool areClose(const kube::ResourceList& a, const kube::ResourceList& b) {
  constexpr double kMargin = 0.015;
  const auto isMatchedIn = [](const kube::ResourceList& list) {
    return [&list](const auto& entry) {
      const auto& [name, amount] = entry;
      const kube::Quantity other = kube::quantityOf(list, name);
      if (name != kube::kMemory && name != kube::kEphemeralStorage) return amount == other;
      return std::abs(amount.approximate() - other.approximate()) <=
             kMargin * std::max(amount, other).approximate();
    };
  };
  return std::ranges::all_of(a, isMatchedIn(b)) && std::ranges::all_of(b, isMatchedIn(a));
}

std::vector<Members> splitByResources(const Members& members) {
  std::vector<Members> parts;
  for (const Machine* machine : members) {
    const auto part = std::ranges::find_if(parts, [&](const Members& others) {
      return areClose(others.front()->capacity, machine->capacity) &&
             areOfOneSize(*others.front(), *machine);
    });
    (part == parts.end() ? parts.emplace_back() : *part).push_back(machine);
  }
  return parts;
}

/// With no pool to go by, people's own labels tell groups apart. One that has another value on each
/// of several nodes is taken for a serial number.
std::vector<Members> splitByOwnLabels(const Members& members) {
  constexpr std::size_t kSeveral = 3;
  if (!poolNameOf(*members.front()).empty()) return {members};
  std::map<std::string_view, std::set<std::string_view>> values;
  for (const Machine* machine : members) {
    for (const auto& [key, value] : machine->labels) values[key].insert(value);
  }
  std::erase_if(values, [&](const auto& entry) {
    return roleOfLabel(entry.first) != LabelRole::kOwn ||
           (members.size() >= kSeveral && entry.second.size() == members.size());
  });
  std::map<Labels, Members> byLabels;
  for (const Machine* machine : members) {
    Labels own = machine->labels;
    std::erase_if(own, [&](const auto& label) { return !values.contains(label.first); });
    byLabels[own].push_back(machine);
  }
  std::vector<Members> parts;
  parts.reserve(byLabels.size());
  for (auto& [labels, part] : byLabels) parts.push_back(std::move(part));
  return parts;
}

/// Empty for a node that is in no pool.
std::string poolAndSizeOf(const Machine& machine) {
  const std::string pool = poolNameOf(machine);
  if (pool.empty()) return "";
  return fmt::format("{} {} {} {}", pool, instanceTypeOf(machine),
                     kube::quantityOf(machine.capacity, kube::kCpu).milliValue(),
                     machine.label(kube::kZoneLabel).empty());
}

/// True if it has no GPU, and is known to be of a type or shows a sign of having had one.
bool mayAwaitGpus(const Machine& machine) {
  const auto isGpu = [](const auto& resource) { return gpu::isAccelerator(resource.first, {}); };
  return machine.cards() == 0 && (!instanceTypeOf(machine).empty() || !gpuNameOf(machine).empty() ||
                                  std::ranges::any_of(machine.capacity, isGpu));
}

/// Moves nodes with no GPU to the nodes of their pool and size that have some.
void adoptGpuless(std::vector<Kin>& kins) {
  std::map<std::string, Kin*> withGpus;
  for (Kin& kin : kins) {
    if (kin.alike.front()->cards() > 0)
      withGpus.try_emplace(poolAndSizeOf(*kin.alike.front()), &kin);
  }
  withGpus.erase("");
  for (Kin& kin : kins) {
    const auto home = withGpus.find(poolAndSizeOf(*kin.alike.front()));
    if (home == withGpus.end() || !mayAwaitGpus(*kin.alike.front())) continue;
    Members& gpuless = home->second->gpuless;
    gpuless.insert(gpuless.end(), kin.alike.begin(), kin.alike.end());
    kin.alike.clear();
  }
  std::erase_if(kins, [](const Kin& kin) { return kin.alike.empty(); });
}

}  // namespace

Members Kin::all() const {
  Members members = alike;
  members.insert(members.end(), gpuless.begin(), gpuless.end());
  return members;
}

std::vector<Kin> findKin(std::span<const Machine> machines) {
  std::map<std::string, Members> bySignature;
  for (const Machine& machine : machines) bySignature[signatureOf(machine)].push_back(&machine);
  std::vector<Kin> kins;
  for (const auto& [signature, members] : bySignature) {
    for (const Members& ofOneSize : splitByResources(members)) {
      for (Members& alike : splitByOwnLabels(ofOneSize)) kins.push_back({std::move(alike)});
    }
  }
  adoptGpuless(kins);
  return kins;
}

bool areOfOneSize(const Machine& a, const Machine& b) {
  return areClose(a.allocatable, b.allocatable);
}

Labels commonLabels(const Members& members) {
  Labels common = members.front()->labels;
  for (const Machine* machine : members) {
    std::erase_if(common, [&](const auto& label) {
      const auto found = machine->labels.find(label.first);
      return found == machine->labels.end() || found->second != label.second;
    });
  }
  return common;
}

}  // namespace gpuscale::advisor
