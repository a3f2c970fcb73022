#include "advisor/import/matching.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <string_view>
#include <tuple>

#include "advisor/import/labels.h"

namespace gpuscale::advisor {
namespace {

/// Nodes by their numbers, ascending.
using NodeSet = std::vector<std::size_t>;
using LabelIndex = std::map<std::pair<std::string_view, std::string_view>, NodeSet>;

/// A match, and those who want it.
struct Trial {
  Labels labels;
  NodeSet met;
  std::vector<std::size_t> kins;
};

/// Takes the most telling labels first, and then each that rules out some more nodes.
Trial tryLabels(const Members& members, const LabelIndex& index) {
  const Labels common = commonLabels(members);
  std::vector<const LabelIndex::value_type*> candidates;
  for (const auto& [key, value] : common) candidates.push_back(&*index.find({key, value}));
  std::ranges::stable_sort(candidates, {}, [](const LabelIndex::value_type* entry) {
    const LabelRole role = roleOfLabel(entry->first.first);
    // Among the labels that describe a node, the rarest tells the most.
    const bool describes = role >= LabelRole::kGpuName && role <= LabelRole::kPlatform;
    return std::tuple(describes ? LabelRole::kGpuName : role, entry->second.size(), role);
  });
  Trial trial;
  for (const LabelIndex::value_type* candidate : candidates) {
    const auto& [label, nodes] = *candidate;
    const bool isFirst = trial.labels.empty();
    NodeSet met;
    std::ranges::set_intersection(isFirst ? nodes : trial.met, nodes, std::back_inserter(met));
    if (!isFirst && met.size() == trial.met.size()) continue;
    trial.labels.emplace(label.first, label.second);
    trial.met = std::move(met);
    if (trial.met.size() == members.size()) break;
  }
  return trial;
}

bool differInSize(std::span<const Kin> kins, const std::vector<std::size_t>& chosen) {
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (areOfOneSize(*kins[chosen[i]].alike.front(), *kins[chosen[j]].alike.front()))
        return false;
    }
  }
  return true;
}

}  // namespace

std::vector<Match> findMatches(std::span<const Kin> kins) {
  LabelIndex index;
  std::vector<std::size_t> kinOfNode;
  for (std::size_t kin = 0; kin < kins.size(); ++kin) {
    for (const Machine* machine : kins[kin].all()) {
      for (const auto& [key, value] : machine->labels)
        index[{key, value}].push_back(kinOfNode.size());
      kinOfNode.push_back(kin);
    }
  }
  std::vector<Trial> trials;
  for (std::size_t kin = 0; kin < kins.size(); ++kin) {
    Trial trial = tryLabels(kins[kin].all(), index);
    const auto same = std::ranges::find(trials, trial.labels, &Trial::labels);
    (same == trials.end() ? trials.emplace_back(std::move(trial)) : *same).kins.push_back(kin);
  }

  // A match that other groups' nodes meet will do if those groups have claimed them first.
  std::ranges::stable_sort(trials, {}, [&](const Trial& trial) {
    const auto isStranger = [&](std::size_t node) {
      return !std::ranges::binary_search(trial.kins, kinOfNode[node]);
    };
    return std::ranges::any_of(trial.met, isStranger) ? trial.met.size() : 0;
  });
  std::vector<bool> isClaimed(kins.size());
  std::vector<Match> matches;
  for (const Trial& trial : trials) {
    const auto isFair = [&](std::size_t node) {
      return isClaimed[kinOfNode[node]] || std::ranges::binary_search(trial.kins, kinOfNode[node]);
    };
    const bool willDo = !trial.labels.empty() && std::ranges::all_of(trial.met, isFair) &&
                        differInSize(kins, trial.kins);
    for (const std::size_t kin : trial.kins) {
      isClaimed[kin] = willDo;
      matches.push_back({kin, willDo ? trial.labels : Labels()});
    }
  }
  return matches;
}

}  // namespace gpuscale::advisor
