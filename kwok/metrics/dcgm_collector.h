#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "gpu/cards.h"
#include "kube/devices/slice.h"
#include "kube/node.h"
#include "kwok/cluster/cluster.h"
#include "kwok/metrics/seating.h"
#include "kwok/metrics/volcano_units.h"

namespace gpuscale::kwok {

/// "N" or "MIN-MAX", in percent.
inline constexpr const char* kUtilizationAnnotation = "run.ai/simulated-gpu-utilization";

/// One unit as one of its holders uses it. A unit that nobody holds has one with no pod.
struct Reading {
  std::string node;
  Unit unit;  ///< Without its holders.
  kube::Key pod;
  std::string container;
  std::int64_t utilization = 0;  ///< In percent.
  std::int64_t usedMib = 0;      ///< By this holder.
  std::int64_t freeMib = 0;      ///< After all holders.
};

struct DcgmOptions {
  std::uint64_t seed = 0;
  bool watchesDra = false;  ///< Slices and claims, which takes permissions of its own.
  /// The cards that a node was made with, or null. Without them, its labels are believed.
  std::function<const gpu::Cards*(const kube::Node&)> cardsOf = [](const auto&) { return nullptr; };
  std::function<bool(const kube::Node&)> isLeftOut = [](const auto&) { return false; };
};

/// Measures every fake card: those of gpuscale's nodes, and those that the GpuOperator has given.
class DcgmCollector {
 public:
  /// A value that is drawn from a range lasts this long, so that two scrapers agree.
  static constexpr Duration kRedraw = std::chrono::seconds(10);

  DcgmCollector(Clock& clock, Cluster& cluster, DcgmOptions options, Warnings& warnings);

  /// As DcgmOptions::watchesDra, from now on.
  void watchDra();

  /// By node, card and instance. The readings share nothing with the loop.
  std::vector<Reading> read();

 private:
  struct Host {
    kube::NodePtr node;  // Null unless it may have fake cards.
    std::map<kube::Key, kube::PodPtr> pods;
    std::map<kube::Key, kube::SlicePtr> slices;
    Seating seating;
    VolcanoUnits volcano;
  };

  void onNode(const kube::NodePtr& before, const kube::NodePtr& after);
  void onPod(const kube::PodPtr& before, const kube::PodPtr& after);
  void onSlice(const kube::SlicePtr& before, const kube::SlicePtr& after);
  void dropIfEmpty(const std::string& nodeName);

  std::vector<Unit> unitsOf(Host& host);
  void measure(const std::string& nodeName, Unit unit, Time now, std::vector<Reading>& readings);
  std::int64_t utilizationOf(const kube::Pod& pod, const Unit& unit, Time now);

  Clock* clock_;
  Cluster* cluster_;
  DcgmOptions options_;
  Warnings* warnings_;
  bool isWatchingDra_ = false;
  std::map<std::string, Host> hosts_;
  Lifetime lifetime_;
};

}  // namespace gpuscale::kwok
