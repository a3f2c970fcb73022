#include "test/autoscaler/puzzle.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/random.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using Tie = Puzzle::Tie;

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  int from(int low, int high) { return low + static_cast<int>(random_.below(high - low + 1)); }
  bool oneIn(int cases) { return random_.below(cases) == 0; }

  Puzzle::Size nodeSize() { return {4L * from(2, 4), 8L * from(2, 4), 4L * from(0, 2)}; }
  Puzzle::Size podSize() { return {from(1, 7), from(1, 14), oneIn(2) ? from(1, 5) : 0}; }

 private:
  Random random_;
};

std::string amountsOf(const Puzzle::Size& size) {
  return fmt::format("cpu: {}, memory: {}Gi, nvidia.com/gpu: {}", size[0], size[1], size[2]);
}

std::string capacityOf(const Puzzle::Site& site) {
  const std::string cards = fmt::format(", volcano.sh/gpu-number: {}, volcano.sh/gpu-memory: {}",
                                        site.cards, site.cards * Puzzle::kCardMemory);
  return fmt::format("{}, pods: {}{}", amountsOf(site.size), Puzzle::kPodsOnANode,
                     site.cards > 0 ? cards : "");
}

std::string tieOf(const Puzzle::App& app) {
  const bool isOnNode = app.tie == Tie::kAvoidOnNode || app.tie == Tie::kJoinOnNode;
  const bool avoids = app.tie == Tie::kAvoidOnNode || app.tie == Tie::kAvoidInZone;
  const std::string term =
      fmt::format("topologyKey: {}, labelSelector: {{matchLabels: {{app: a{}}}}}",
                  isOnNode ? "kubernetes.io/hostname" : "zone", app.partner);
  if (app.tie == Tie::kSpread) {
    return "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, " + term +
           "}]";
  }
  return fmt::format(
      "affinity: {{{}: {{requiredDuringSchedulingIgnoredDuringExecution: [{{{}}}]}}}}",
      avoids ? "podAntiAffinity" : "podAffinity", term);
}

std::string manifestOf(const Puzzle::App& app, std::size_t index) {
  const std::string name = fmt::format("a{}", index);
  std::string limits = amountsOf(app.size);
  if (app.cardMemory > 0) limits += fmt::format(", volcano.sh/gpu-memory: {}", app.cardMemory);
  With with{fmt::format("priority: {}", app.priority)};
  if (app.tolerates) with.spec += ", tolerations: [{key: t, operator: Exists}]";
  if (app.tie != Tie::kNone) with.spec += ", " + tieOf(app);
  if (app.minMember > 1) {
    with.spec += ", schedulerName: volcano";
    with.metadata =
        fmt::format("annotations: {{scheduling.volcano.sh/group-min-member: '{}'}}", app.minMember);
  }
  if (app.hostPort) {
    with.spec += fmt::format(
        ", initContainers: [{{name: s, restartPolicy: Always, ports: [{{containerPort: 1, "
        "hostPort: {}}}]}}]",
        *app.hostPort);
  }
  std::string volume;
  if (app.volumeZone) {
    with.spec += ", volumes: [{name: v, persistentVolumeClaim: {claimName: " + name + "}}]";
    volume = zonalVolume(name, "zone", fmt::format("z{}", *app.volumeZone));
  }
  return volume + workload("Deployment", name, static_cast<int>(app.count), limits, with);
}

}  // namespace

Puzzle Puzzle::tiny(std::uint64_t seed) {
  Dice dice(seed);
  Puzzle puzzle;
  for (int i = dice.from(2, 3); i > 0; --i) {
    puzzle.sites.push_back({.name = fmt::format("g{}", i),
                            .size = dice.nodeSize(),
                            .maxSize = dice.from(1, 5),
                            .price = dice.from(3, 20)});
  }
  if (dice.oneIn(3)) puzzle.sites.push_back({.name = "old", .size = dice.nodeSize()});
  for (int left = dice.from(4, 8); left > 0; left -= static_cast<int>(puzzle.apps.back().count))
    puzzle.apps.push_back({.size = dice.podSize(), .count = dice.from(1, std::min(left, 3))});
  return puzzle;
}

Puzzle Puzzle::tangled(std::uint64_t seed) {
  Dice dice(seed);
  Puzzle puzzle{.hasPrices = !dice.oneIn(3)};
  if (dice.oneIn(4)) puzzle.maxNewNodes = dice.from(1, 12);
  for (int i = dice.from(1, 4); i > 0; --i) {
    puzzle.sites.push_back({fmt::format("g{}", i), dice.nodeSize(), dice.from(0, kZones - 1),
                            dice.oneIn(4), dice.oneIn(2) ? 2 : 0, dice.from(1, 14),
                            dice.from(3, 20), dice.oneIn(8)});
  }
  // With a node in each zone, a spread has the same domains whatever is bought.
  for (int zone = 0; zone < kZones; ++zone)
    puzzle.sites.push_back({fmt::format("old{}", zone), dice.nodeSize(), zone});
  const int apps = dice.from(2, 7);
  for (int i = 0; i < apps; ++i) {
    App app{dice.podSize(), dice.from(1, 12), dice.oneIn(4) ? dice.from(2, 7) : 0,
            dice.oneIn(3) ? dice.from(1, 2) : 0, dice.oneIn(2)};
    if (dice.oneIn(6)) app.volumeZone = dice.from(0, kZones - 1);
    if (dice.oneIn(6)) app.hostPort = dice.from(80, 81);
    if (dice.oneIn(3)) app.tie = static_cast<Tie>(dice.from(1, 5));
    app.partner = app.tie == Tie::kSpread || dice.oneIn(2) ? i : dice.from(0, apps - 1);
    if (dice.oneIn(4)) app.minMember = dice.from(1, static_cast<int>(app.count));
    puzzle.apps.push_back(app);
  }
  return puzzle;
}

std::string Puzzle::groups() const {
  std::string list;
  for (const Site& site : sites) {
    if (site.maxSize == 0) continue;
    list += fmt::format(
        "- {{name: {}, maxSize: {}, resources: {{{}}}, labels: {{zone: z{}}}, taints: [{}], "
        "autoscaling: {{zeroOrMaxNodeScaling: {}}}{}}}\n",
        site.name, site.maxSize, capacityOf(site), site.zone,
        site.isTainted ? "{key: t, effect: NoSchedule}" : "", site.isZeroOrMax,
        hasPrices ? fmt::format(", pricePerHour: {}", site.price) : "");
  }
  return list;
}

std::string Puzzle::manifests(bool isReversed) const {
  std::vector<std::string> parts;
  for (const Site& site : sites) {
    if (site.maxSize > 0) continue;
    const std::string labels =
        fmt::format("labels: {{zone: z{}, kubernetes.io/hostname: {}}}", site.zone, site.name);
    parts.push_back(node(site.name, capacityOf(site), {.metadata = labels}));
  }
  const auto nodes = std::ssize(parts);
  for (std::size_t i = 0; i < apps.size(); ++i) parts.push_back(manifestOf(apps[i], i));
  if (isReversed) std::reverse(parts.begin() + nodes, parts.end());
  return fmt::format("{}", fmt::join(parts, ""));
}

std::vector<std::string> Puzzle::flags() const {
  if (!maxNewNodes) return {};
  return {fmt::format("--max-nodes-total={}",
                      *maxNewNodes + std::ranges::count(sites, 0, &Site::maxSize))};
}

}  // namespace gpuscale::test
