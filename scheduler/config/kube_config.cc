#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/text.h"
#include "scheduler/config/formats.h"
#include "scheduler/scoring/fgd_scorers.h"
#include "scheduler/scoring/kube_scorers.h"

namespace gpuscale::scheduler {
namespace {

constexpr std::string_view kPreemptionPlugin = "DefaultPreemption";
constexpr std::string_view kFgdPlugin = "FGDScore";
constexpr std::string_view kBestFitPlugin = "BestFitScore";

/// Their work, other than scoring, is always done.
constexpr auto kBuiltInPlugins = std::to_array<std::string_view>(
    {"DefaultBinder", "DynamicResources", "InterPodAffinity", "NodeAffinity", "NodeName",
     "NodePorts", "NodeResourcesFit", "NodeUnschedulable", "PodTopologySpread", "PrioritySort",
     "SchedulingGates", "TaintToleration", "VolumeBinding", "VolumeZone"});

ResourceWeights decodeResourceList(const Field& list) {
  ResourceWeights resources;
  for (const Field& item : list.items()) {
    item.warnOfKeysOtherThan({"name", "weight"});
    resources[item["name"].string()] =
        std::max<std::int64_t>(item["weight"].integerOr(1, 0, 100), 1);
  }
  return resources.empty() ? FitArguments().resources : resources;
}

std::vector<CurvePoint> decodeCurve(const Field& shape) {
  std::vector<CurvePoint> curve;
  for (const Field& point : shape.items()) {
    const std::int64_t utilization = point["utilization"].integer(0, 100);
    if (!curve.empty() && utilization <= curve.back().utilization)
      point["utilization"].failExpecting("more than that of the point before");
    curve.push_back({utilization, point["score"].integer(0, 10) * kMaxScore / 10});
  }
  if (curve.empty()) shape.failExpecting("a list of points, each with utilization and score");
  return curve;
}

Scorer decodeFit(const Field& args) {
  args.warnOfKeysOtherThan({"apiVersion", "kind", "scoringStrategy"});
  const Field scoring = args["scoringStrategy"];
  scoring.warnOfKeysOtherThan({"type", "resources", "requestedToCapacityRatio"});
  const std::string type =
      scoring["type"].oneOf({"", "LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"});
  FitArguments fit{strategyNamed(type), {}, decodeResourceList(scoring["resources"])};
  if (type == "RequestedToCapacityRatio")
    fit.curve = decodeCurve(scoring["requestedToCapacityRatio"]["shape"]);
  return nodeResourcesFit(std::move(fit));
}

Scorer decodeBalance(const Field& args) {
  args.warnOfKeysOtherThan({"apiVersion", "kind", "resources"});
  std::vector<std::string> names;
  for (const auto& [name, weight] : decodeResourceList(args["resources"])) names.push_back(name);
  return balancedAllocation(std::move(names));
}

Scorer decodeFitPlus(const Field& args) {
  args.warnOfKeysOtherThan({"apiVersion", "kind", "resources"});
  ResourceStrategies resources;
  for (const auto& [name, how] :
       args["resources"].required("a type and a weight for each resource").entries()) {
    how.warnOfKeysOtherThan({"type", "weight"});
    if (name.ends_with('*'))
      how.warn("NodeResourcesFitPlus takes no wildcard such as " + quote(name));
    resources[name] = {strategyNamed(how["type"].oneOf({"LeastAllocated", "MostAllocated"})),
                       how["weight"].integer(0, kMaxWeight)};
  }
  return nodeResourcesFitPlus(std::move(resources));
}

Scorer decodeAvoidance(const Field& args) {
  args.warnOfKeysOtherThan({"apiVersion", "kind", "resources"});
  return scarceResourceAvoidance(args["resources"].required("a list of resources").strings());
}

template <Scores (*Score)(const Contest&)>
Scorer withoutArguments(const Field& args) {
  args.warnOfKeysOtherThan({"apiVersion", "kind"});
  return Score;
}

struct ScorePlugin {
  std::string_view name;
  std::int64_t defaultWeight;  // Zero if the default profile lacks it.
  Scorer (*decode)(const Field& args);
};

constexpr auto kScorePlugins = std::to_array<ScorePlugin>(
    {{"NodeResourcesFit", 1, decodeFit},
     {"NodeResourcesBalancedAllocation", 1, decodeBalance},
     {"TaintToleration", kTaintTolerationWeight, withoutArguments<taintToleration>},
     {"NodeAffinity", kNodeAffinityWeight, withoutArguments<nodeAffinity>},
     {"NodeResourcesFitPlus", 0, decodeFitPlus},
     {"ScarceResourceAvoidance", 0, decodeAvoidance},
     {kFgdPlugin, 0, withoutArguments<fgdScore>},
     {kBestFitPlugin, 0, withoutArguments<bestFitScore>}});

bool isScorePlugin(std::string_view name) {
  return std::ranges::count(kScorePlugins, name, &ScorePlugin::name) > 0;
}

bool isBuiltIn(std::string_view name) {
  return std::ranges::count(kBuiltInPlugins, name) > 0;
}

/// Works out which plugins are on, one extension point after another.
class PluginSet {
 public:
  PluginSet() {
    for (const ScorePlugin& plugin : kScorePlugins) weights_[plugin.name] = plugin.defaultWeight;
  }

  void apply(std::string_view point, const Field& set) {
    set.warnOfKeysOtherThan({"enabled", "disabled"});
    for (const Field& plugin : set["disabled"].items()) disable(point, plugin["name"]);
    for (const Field& plugin : set["enabled"].items()) enable(point, plugin);
  }

  /// Zero for one that does not score.
  [[nodiscard]] std::int64_t weightOf(std::string_view plugin) const { return weights_.at(plugin); }
  [[nodiscard]] bool preempts() const { return preempts_; }

 private:
  static bool scoresAt(std::string_view point) { return point == "score" || point == "multiPoint"; }
  static bool preemptsAt(std::string_view point) {
    return point == "postFilter" || point == "multiPoint";
  }

  void disable(std::string_view point, const Field& field) {
    const std::string name = field.string();
    const bool isAll = name == "*";
    for (auto& [plugin, weight] : weights_) {
      if (scoresAt(point) && (isAll || plugin == name)) weight = 0;
    }
    if (preemptsAt(point) && (isAll || name == kPreemptionPlugin)) preempts_ = false;
    const bool isOptional = point == "score" || point == "preScore" || point == "postFilter";
    if (!isOptional && (isAll || isBuiltIn(name))) {
      field.warn(fmt::format("turning {} off at {} is not modelled; every filter still applies",
                             quote(name), point));
    }
  }

  void enable(std::string_view point, const Field& plugin) {
    plugin.warnOfKeysOtherThan({"name", "weight"});
    const std::string name = plugin["name"].string();
    if (const auto found = weights_.find(name); found != weights_.end()) {
      if (scoresAt(point))
        found->second = std::max<std::int64_t>(plugin["weight"].integerOr(1, 0, kMaxWeight), 1);
    } else if (name == kPreemptionPlugin) {
      preempts_ = preempts_ || preemptsAt(point);
    } else if (!isBuiltIn(name)) {
      std::vector<std::string_view> known;
      std::ranges::transform(kScorePlugins, std::back_inserter(known), &ScorePlugin::name);
      plugin["name"].warn(fmt::format("the plugin {} is not modelled{}", quote(name),
                                      closestTo(name, known) ? "; " + suggest(name, known) : ""));
    } else if (point == "score" || plugin["weight"]) {
      plugin["name"].warn(fmt::format("the score of the plugin {} is not modelled", quote(name)));
    }
  }

  std::map<std::string_view, std::int64_t> weights_;
  bool preempts_ = true;
};

PluginSet decodePlugins(const Field& plugins) {
  plugins.allowOnly({"multiPoint", "preEnqueue", "queueSort", "preFilter", "filter", "postFilter",
                     "preScore", "score", "reserve", "permit", "preBind", "bind", "postBind",
                     "placementGenerate", "placementScore"});
  PluginSet set;
  set.apply("multiPoint", plugins["multiPoint"]);  // The other points override it.
  for (const auto& [point, field] : plugins.entries()) {
    if (point != "multiPoint") set.apply(point, field);
  }
  return set;
}

/// The `args` of one plugin. They are absent if it has no entry.
Field argumentsOf(const Field& profile, std::string_view plugin) {
  for (const Field& entry : profile["pluginConfig"].items()) {
    if (entry["name"].string() == plugin) return entry["args"];
  }
  return profile[fmt::format("pluginConfig[{}]", plugin)]["args"];
}

void warnOfUnusedArguments(const Field& profile, const PluginSet& plugins) {
  for (const Field& entry : profile["pluginConfig"].items()) {
    entry.warnOfKeysOtherThan({"name", "args"});
    const std::string name = entry["name"].string();
    if (!isScorePlugin(name)) {
      entry.warn(fmt::format("the arguments of the plugin {} are not modelled", quote(name)));
    } else if (plugins.weightOf(name) == 0) {
      entry.warn(
          fmt::format("the plugin {} has arguments, but is not enabled for score", quote(name)));
    }
  }
}

Field findProfile(const Field& root, const std::string& name) {
  const std::vector<Field> profiles = root["profiles"].items();
  if (profiles.empty()) return root["profiles[0]"];
  if (profiles.size() == 1) return profiles.front();
  for (const Field& profile : profiles) {
    if (profile["schedulerName"].stringOr(kDefaultSchedulerName) == name) return profile;
  }
  root["profiles"].fail(fmt::format("expected one whose schedulerName is {}", quote(name)));
}

}  // namespace

Profile decodeKubeConfig(const Field& root, const std::string& name) {
  // The keys after `profiles` have no bearing on where a pod goes.
  root.warnOfKeysOtherThan({"apiVersion", "kind", "percentageOfNodesToScore", "extenders",
                            "profiles", "metadata", "clientConnection", "leaderElection",
                            "parallelism", "enableProfiling", "enableContentionProfiling",
                            "podInitialBackoffSeconds", "podMaxBackoffSeconds",
                            "delayCacheUntilActive"});
  if (root["extenders"].hasContent()) root["extenders"].warn("extenders are not modelled");
  const Field field = findProfile(root, name);
  field.warnOfKeysOtherThan(
      {"schedulerName", "percentageOfNodesToScore", "plugins", "pluginConfig"});
  const PluginSet plugins = decodePlugins(field["plugins"]);
  warnOfUnusedArguments(field, plugins);

  Profile profile;
  for (const ScorePlugin& plugin : kScorePlugins) {
    if (const std::int64_t weight = plugins.weightOf(plugin.name); weight > 0)
      profile.scorers.push_back({plugin.decode(argumentsOf(field, plugin.name)), weight});
  }
  profile.preemption.isOn = plugins.preempts();
  profile.descendsFragmentation = plugins.weightOf(kFgdPlugin) > 0;
  profile.scoresByCluster = profile.descendsFragmentation || plugins.weightOf(kBestFitPlugin) > 0;
  profile.tiesGoToFirst = profile.scoresByCluster;
  profile.percentageOfNodesToScore = field["percentageOfNodesToScore"].integerOr(
      root["percentageOfNodesToScore"].integerOr(0, 0, 100), 0, 100);
  return profile;
}

}  // namespace gpuscale::scheduler
