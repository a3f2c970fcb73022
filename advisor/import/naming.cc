#include "advisor/import/naming.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "advisor/import/labels.h"
#include "base/text.h"
#include "gpu/products.h"
#include "kube/names.h"
#include "kwok/fake_node.h"

namespace gpuscale::advisor {
namespace {

/// As a DNS name of at most `length` characters, or "".
std::string fitForName(std::string_view text, std::size_t length) {
  std::string name = toLower(text.substr(0, length));
  if (kube::isDnsName(name)) return name;
  std::ranges::replace_if(name, [](char c) { return !kube::isDnsName({&c, 1}); }, ' ');
  return fmt::format("{}", fmt::join(split(name, ' '), "-"));
}

/// "t4-x2", "control-plane" or "cpu".
std::string hardwareNameOf(const Machine& machine) {
  const std::string product = gpuNameOf(machine);
  const std::int64_t cards = machine.cards();
  if (product.empty() && cards == 0)
    return machine.labels.contains("node-role.kubernetes.io/control-plane") ? "control-plane"
                                                                            : "cpu";
  const std::optional<gpu::Model> model = gpu::matchProduct(product);
  std::string name = model ? model->name : product;
  if (name.empty()) name = "gpu";
  return cards > 0 ? fmt::format("{}-x{}", name, cards) : name;
}

/// From the plainest to the most particular.
std::vector<std::string> namesFor(const Proposal& group) {
  const Machine& machine = group.machine;
  const std::string type = instanceTypeOf(machine);
  std::string stem = group.name;
  if (fitForName(stem, stem.size()).empty()) stem = type.empty() ? hardwareNameOf(machine) : type;
  std::vector<std::string> names = {stem};
  if (!type.empty() && type != stem) names.push_back(stem + '-' + type);
  names.push_back(fmt::format("{}-{}c-{}g", stem,
                              kube::quantityOf(machine.capacity, kube::kCpu).value(),
                              kube::quantityOf(machine.capacity, kube::kMemory).value() >> 30U));
  return names;
}

/// What the longest of its zones leaves of a group's name.
std::size_t roomForName(const Proposal& group) {
  constexpr std::size_t kLeastRoom = 8;
  std::size_t zone = 0;
  for (const auto& [name, labels] : group.zones) zone = std::max(zone, name.size() + 1);
  return kwok::kLongestNamePrefix - std::min(zone, kwok::kLongestNamePrefix - kLeastRoom);
}

class NameBook {
 public:
  /// `wanted`, with a number if it is taken.
  std::string take(const std::string& wanted, const Proposal& group) {
    for (int& uses = uses_[wanted];;) {
      const std::string suffix = ++uses == 1 ? "" : fmt::format("-{}", uses);
      const std::string stem = fitForName(wanted, roomForName(group) - suffix.size());
      std::string name = (stem.empty() ? "group" : stem) + suffix;
      std::vector<std::string> all = {name};
      for (const auto& [zone, labels] : group.zones) all.push_back(name + '-' + toLower(zone));
      if (std::ranges::any_of(all, [&](const auto& one) { return taken_.contains(one); })) continue;
      taken_.insert(all.begin(), all.end());
      return name;
    }
  }

 private:
  std::map<std::string, int> uses_;
  std::set<std::string> taken_;
};

}  // namespace

void nameGroups(std::span<Proposal> groups) {
  std::map<std::string, std::int64_t> suitors;
  for (const Proposal& group : groups) {
    for (const std::string& name : namesFor(group)) ++suitors[name];
  }
  NameBook book;
  for (Proposal& group : groups) {
    const std::vector<std::string> names = namesFor(group);
    const auto rarest =
        std::ranges::min_element(names, {}, [&](const auto& name) { return suitors[name]; });
    const std::string given = std::exchange(group.name, book.take(*rarest, group));
    if (given.empty() || given == group.name) continue;
    const char* why = suitors[given] > 1 ? "stands for several kinds of node" : "can't name nodes";
    group.notes.push_back(fmt::format("the name is new, since {} {}", quote(given), why));
  }
}

}  // namespace gpuscale::advisor
