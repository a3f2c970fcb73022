#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "estimator/cards/card_room.h"

namespace gpuscale::scheduler {

struct Contest;

/// One figure for each node of a Contest. The highest weighted sum wins.
using Scores = std::vector<double>;
using Scorer = std::function<Scores(const Contest&)>;

struct WeightedScorer {
  Scorer score;
  std::int64_t weight = 1;
};

/// Volcano's `proportional`: what other pods must leave idle for each idle unit of a resource.
struct Proportion {
  std::string resource;
  double cores = 1;
  double gigabytes = 1;  ///< Of 10^9 bytes.
};

/// Volcano's `deviceshare`. Cards that are not checked are bound only by the node's sums.
struct CardPolicy {
  bool checksGpus = true;  ///< Those offered as gpu-number and gpu-memory.
  bool checksVgpus = true;
  bool needsIdleCards = false;  ///< As many as the pod's gpu-number, even if it asks for memory.
  estimator::CardOrder vgpuOrder = estimator::CardOrder::kFullestFirst;

  [[nodiscard]] bool checks(const gpu::CardAsk& ask) const {
    return ask.isVgpu ? checksVgpus : checksGpus;
  }
};

struct PreemptionPolicy {
  bool isOn = true;
  bool sparesQuorums = false;     ///< It takes only the pods that a gang has above its minimum.
  bool sparesSystemPods = false;  ///< Those of kube-system.
};

/// The plugins that have a say in Volcano's `enqueue` action. With neither, no PodGroup is held.
struct EnqueuePolicy {
  static constexpr double kDefaultFactor = 1.2;

  std::optional<double> overcommitFactor;
  bool proportion = false;
};

/// How the scheduler of one name behaves.
struct Profile {
  std::vector<WeightedScorer> scorers;
  std::vector<Proportion> proportions;
  CardPolicy cards;
  PreemptionPolicy preemption;
  EnqueuePolicy enqueue;
  /// Volcano waits for a PodGroup that is not there, and preempts no pod of another scheduler.
  bool isVolcano = false;
  bool startsGangsWhole = true;
  bool descendsFragmentation = false;  ///< FGD is among the scorers, and chooses the card too.
  bool scoresByCluster = false;        ///< A node's score depends on other nodes or pods too.
  bool tiesGoToFirst = false;          ///< Otherwise to any of the best nodes, by chance.
  std::int64_t percentageOfNodesToScore = 0;  ///< Zero: it falls as the cluster grows.
};

inline constexpr const char* kDefaultSchedulerName = "default-scheduler";

/// The schedulers of a cluster, by `schedulerName`.
class Profiles {
 public:
  /// kube-scheduler's default profile, and Volcano's default with `deviceshare` on for all cards.
  Profiles();

  void set(const std::string& name, Profile profile);
  [[nodiscard]] bool has(const std::string& name) const;

  /// The default scheduler stands in for one that is not known.
  [[nodiscard]] const Profile& named(const std::string& name) const;
  [[nodiscard]] const Profile& of(const kube::PodSpec& spec) const {
    return named(spec.schedulerName);
  }

 private:
  std::map<std::string, Profile> byName_;  // As in a PodSpec, the default one's name is empty.
};

}  // namespace gpuscale::scheduler
