#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "scheduler/config/formats.h"
#include "scheduler/scoring/volcano_scorers.h"

namespace gpuscale::scheduler {
namespace {

using estimator::CardOrder;

constexpr auto kQueuePlugins =
    std::to_array<std::string_view>({"capacity", "drf", "resourcequota"});

/// Volcano puts its default in place of a weight that is too low.
std::int64_t weightOr(const Field& field, std::int64_t fallback, std::int64_t lowest = 0) {
  const std::int64_t weight = field.integerOr(fallback, -kMaxWeight, kMaxWeight);
  if (weight >= lowest) return weight;
  field.warn(fmt::format("Volcano takes a weight of {} as {}", weight, fallback));
  return fallback;
}

std::vector<std::string> namesIn(const Field& field) {
  if (field.isList() || field.isMap()) field.failExpecting("names in one string, with commas");
  return split(field.stringOr(""), ',');
}

/// For maps whose keys depend on other arguments.
void warnOfUnread(const Field& map, const std::set<std::string>& read) {
  for (const auto& [key, field] : map.entries()) {
    if (!read.contains(key))
      field.warn(fmt::format("{} is unknown, or its resource is not listed; ignored", quote(key)));
  }
}

ResourceStrategies decodeStrategies(const Field& field) {
  if (!field.hasContent()) return {{kube::kCpu, {}}, {kube::kMemory, {}}};
  ResourceStrategies resources;
  for (const auto& [name, how] : field.entries()) {
    if (const auto star = name.find('*'); name == "*" || star < name.size() - 1) {
      how.warn(fmt::format("Volcano drops {}: a wildcard is one * after a prefix", quote(name)));
      continue;
    }
    how.warnOfKeysOtherThan({"type", "weight"});
    const std::string type = how["type"].stringOr("LeastAllocated");
    if (type != "LeastAllocated" && type != "MostAllocated")
      how["type"].warn(fmt::format("Volcano takes the type {} as LeastAllocated", quote(type)));
    resources[name] = {strategyNamed(type), weightOr(how["weight"], 1, 1)};
  }
  return resources;
}

WeightedScorer decodeSra(const Field& sra) {
  sra.warnOfKeysOtherThan({"enable", "resources", "weight", "resourceWeight"});
  if (!sra["enable"].booleanOr(false)) return {.weight = 0};
  if (!sra["weight"]) sra.warn("sra has no weight, so it is off");
  ResourceWeights scarce;
  std::set<std::string> read;
  for (const std::string& name : namesIn(sra["resources"])) {
    scarce[name] = weightOr(sra["resourceWeight"][name], 1);
    read.insert(name);
  }
  warnOfUnread(sra["resourceWeight"], read);
  return {scarceResources(std::move(scarce)), weightOr(sra["weight"], 0)};
}

std::vector<Proportion> decodeProportions(const Field& field) {
  field.warnOfKeysOtherThan({"enable", "resources", "resourceProportion"});
  if (!field["enable"].booleanOr(false)) return {};
  std::set<std::string> read;
  const auto ratioOf = [&](const std::string& key) {
    const Field ratio = field["resourceProportion"][*read.insert(key).first];
    const double value = ratio ? ratio.number(-1e6, 1e6) : 1;
    if (value < 0) ratio.warn("Volcano takes a negative proportion as 1");
    return value < 0 ? 1 : value;
  };
  std::vector<Proportion> proportions;
  for (const std::string& name : namesIn(field["resources"]))
    proportions.push_back({name, ratioOf(name + ".cpu"), ratioOf(name + ".memory")});
  warnOfUnread(field["resourceProportion"], read);
  return proportions;
}

/// Reads the plugins of all tiers into one profile.
class TierReader {
 public:
  explicit TierReader(Profile& profile) : profile_(&profile) {}

  void read(const Field& plugin) {
    const std::string name = plugin["name"].string();
    if (!names_.insert(name).second)
      plugin["name"].fail(fmt::format("expected each plugin once, got {} again", quote(name)));
    const auto* const found = std::ranges::find(kPlugins, name, &Plugin::name);
    if (found == kPlugins.end()) return warnOfUnknown(plugin["name"]);
    plugin.warnOfKeysOtherThan({"name", "arguments", "enableNodeOrder", "enablePreemptable"});
    const std::size_t scorers = profile_->scorers.size();
    (this->*found->read)(plugin);
    if (!plugin["enableNodeOrder"].booleanOr(true)) profile_->scorers.resize(scorers);
  }

  void finish(const Field& tiers) const {
    std::erase_if(profile_->scorers, [](const auto& scorer) { return scorer.weight == 0; });
    if (!names_.contains("predicates"))
      tiers.warn("leaving out the plugin predicates is not modelled; every filter still applies");
    if (!names_.contains("priority"))
      tiers.warn("leaving out the plugin priority is not modelled; pods still go by priority");
  }

 private:
  struct Plugin {
    std::string_view name;
    void (TierReader::*read)(const Field& plugin);
  };

  static void warnOfUnknown(const Field& field) {
    const std::string name = field.string();
    std::vector<std::string_view> known;
    std::ranges::transform(kPlugins, std::back_inserter(known), &Plugin::name);
    std::string hint = closestTo(name, known) ? "; " + suggest(name, known) : "";
    if (std::ranges::count(kQueuePlugins, name) > 0) hint = "; queues have no quotas or shares";
    field.warn(fmt::format("the plugin {} is not modelled{}", quote(name), hint));
  }

  void readPriority(const Field& plugin) {
    plugin["arguments"].warnOfKeysOtherThan({});
    if (profile_->preemption.isOn && !plugin["enablePreemptable"].booleanOr(true))
      plugin["enablePreemptable"].warn("this is not modelled; victims still have a lower priority");
  }

  void readGang(const Field& plugin) {
    plugin["arguments"].warnOfKeysOtherThan({});
    profile_->startsGangsWhole = true;
    profile_->preemption.sparesQuorums = plugin["enablePreemptable"].booleanOr(true);
  }

  void readConformance(const Field& plugin) {
    plugin["arguments"].warnOfKeysOtherThan({});
    profile_->preemption.sparesSystemPods = plugin["enablePreemptable"].booleanOr(true);
  }

  void readOvercommit(const Field& plugin) {
    plugin["arguments"].warnOfKeysOtherThan({"overcommit-factor"});
    const Field factor = plugin["arguments"]["overcommit-factor"];
    profile_->enqueue.overcommitFactor =
        factor ? factor.number(1, 1e6) : EnqueuePolicy::kDefaultFactor;
  }

  void readProportion(const Field& plugin) {
    plugin["arguments"].warnOfKeysOtherThan({});
    plugin["name"].warn(
        "the quotas of the plugin \"proportion\" are not modelled; all queues are one");
    profile_->enqueue.proportion = true;
  }

  /// Before there was deviceshare, its switches were here.
  void readPredicates(const Field& plugin) {
    const Field args = plugin["arguments"];
    args.warnOfKeysOtherThan({"predicate.GPUSharingEnable", "predicate.GPUNumberEnable",
                              "predicate.VGPUEnable", "predicate.CacheEnable"});
    readSwitches(args, "predicate");
  }

  void readDeviceShare(const Field& plugin) {
    const Field args = plugin["arguments"];
    args.warnOfKeysOtherThan({"deviceshare.GPUSharingEnable", "deviceshare.GPUNumberEnable",
                              "deviceshare.VGPUEnable", "deviceshare.SchedulePolicy",
                              "deviceshare.ScheduleWeight", "deviceshare.NodeLockEnable"});
    readSwitches(args, "deviceshare");
    const std::string policy = args["deviceshare.SchedulePolicy"].oneOf({"", "binpack", "spread"});
    const std::int64_t weight = args["deviceshare.ScheduleWeight"].integerOr(0, 0, kMaxWeight);
    // `spread` looks for an empty card once the pod is on it, and so scores every node 0.
    if (policy == "spread") profile_->cards.vgpuOrder = CardOrder::kFewestUsersFirst;
    if (policy != "binpack") return;
    profile_->cards.vgpuOrder = CardOrder::kFullestFirst;
    profile_->scorers.push_back({fullestCards, weight});
  }

  void readSwitches(const Field& args, const std::string& prefix) {
    for (const std::string_view mode : {"GPUSharingEnable", "GPUNumberEnable", "VGPUEnable"}) {
      const Field field = args[fmt::format("{}.{}", prefix, mode)];
      if (!field.booleanOr(false)) continue;
      if (!mode_.empty() && mode_ != mode)
        field.fail(fmt::format("expected false, as Volcano does not start with {} on too", mode_));
      mode_ = mode;
      profile_->cards.checksVgpus = mode == "VGPUEnable";
      profile_->cards.checksGpus = mode != "VGPUEnable";
      profile_->cards.needsIdleCards = mode == "GPUNumberEnable";
    }
  }

  void readNodeOrder(const Field& plugin) {
    const Field args = plugin["arguments"];
    args.warnOfKeysOtherThan({"leastrequested.weight", "mostrequested.weight",
                              "balancedresource.weight", "nodeaffinity.weight",
                              "tainttoleration.weight", "podaffinity.weight",
                              "podtopologyspread.weight", "imagelocality.weight"});
    NodeOrderWeights weights;
    for (const auto& [key, weight] : {std::pair("leastrequested.weight", &weights.leastRequested),
                                      {"mostrequested.weight", &weights.mostRequested},
                                      {"balancedresource.weight", &weights.balancedResource},
                                      {"nodeaffinity.weight", &weights.nodeAffinity},
                                      {"tainttoleration.weight", &weights.taintToleration}}) {
      *weight = args[key].integerOr(*weight, -kMaxWeight, kMaxWeight);
    }
    for (const char* key :
         {"podaffinity.weight", "podtopologyspread.weight", "imagelocality.weight"}) {
      if (args[key].integerOr(0, -kMaxWeight, kMaxWeight) != 0)
        args[key].warn(fmt::format("the score behind {} is not modelled", key));
    }
    std::ranges::move(nodeOrder(weights), std::back_inserter(profile_->scorers));
  }

  void readBinpack(const Field& plugin) {
    const Field args = plugin["arguments"];
    std::set<std::string> read = {"binpack.weight", "binpack.resources"};
    const auto weightAt = [&](const std::string& key) {
      return weightOr(args[*read.insert(key).first], 1);
    };
    ResourceWeights resources = {{kube::kCpu, weightAt("binpack.cpu")},
                                 {kube::kMemory, weightAt("binpack.memory")}};
    for (const std::string& name : namesIn(args["binpack.resources"]))
      resources.emplace(name, weightAt("binpack.resources." + name));
    warnOfUnread(args, read);
    profile_->scorers.push_back(
        {binpack(resources), args["binpack.weight"].integerOr(1, -kMaxWeight, kMaxWeight)});
  }

  void readStrategyFit(const Field& plugin) {
    const Field args = plugin["arguments"];
    args.warnOfKeysOtherThan({"resourceStrategyFitWeight", "resources", "sra", "proportional"});
    profile_->scorers.push_back({resourceStrategyFit(decodeStrategies(args["resources"])),
                                 weightOr(args["resourceStrategyFitWeight"], 10)});
    profile_->scorers.push_back(decodeSra(args["sra"]));
    profile_->proportions = decodeProportions(args["proportional"]);
  }

  static constexpr auto kPlugins =
      std::to_array<Plugin>({{"binpack", &TierReader::readBinpack},
                             {"conformance", &TierReader::readConformance},
                             {"deviceshare", &TierReader::readDeviceShare},
                             {"gang", &TierReader::readGang},
                             {"nodeorder", &TierReader::readNodeOrder},
                             {"overcommit", &TierReader::readOvercommit},
                             {"predicates", &TierReader::readPredicates},
                             {"priority", &TierReader::readPriority},
                             {"proportion", &TierReader::readProportion},
                             {"resource-strategy-fit", &TierReader::readStrategyFit}});

  Profile* profile_;
  std::set<std::string> names_;
  std::string_view mode_;  // The switch of deviceshare that is on, if any.
};

std::vector<std::string> decodeActions(const Field& field) {
  std::vector<std::string> actions = namesIn(field);
  if (std::ranges::count(actions, "allocate") == 0)
    field.failExpecting(
        "actions with allocate among them, such as \"enqueue, allocate, backfill\"");
  for (const std::string& action : actions) {
    if (action != "enqueue" && action != "allocate" && action != "backfill" && action != "preempt")
      field.warn(fmt::format("the action {} is not modelled", quote(action)));
  }
  return actions;
}

}  // namespace

Profile decodeVolcanoConfig(const Field& root) {
  root.warnOfKeysOtherThan({"actions", "tiers", "configurations", "metrics"});
  if (root["configurations"].hasContent())
    root["configurations"].warn("the arguments of actions are not modelled");
  const std::vector<std::string> actions = decodeActions(root["actions"]);
  Profile profile{.cards = {.checksGpus = false,
                            .checksVgpus = false,
                            .vgpuOrder = CardOrder::kHighestIndexFirst},
                  .preemption = {.isOn = std::ranges::count(actions, "preempt") > 0},
                  .isVolcano = true,
                  .startsGangsWhole = false};
  TierReader reader(profile);
  for (const Field& tier : root["tiers"].items()) {
    tier.warnOfKeysOtherThan({"plugins"});
    for (const Field& plugin : tier["plugins"].items()) reader.read(plugin);
  }
  reader.finish(root["tiers"]);
  if (std::ranges::count(actions, "enqueue") == 0) profile.enqueue = {};
  return profile;
}

}  // namespace gpuscale::scheduler
