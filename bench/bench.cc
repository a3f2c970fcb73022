// gpuscale_bench [TRACE.csv] [--benchmark_...]: docs/benchmarks.md has the method and the figures.

#include <map>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "base/document/reader.h"
#include "estimator/plan.h"
#include "provider/groups/reader.h"
#include "simulator/simulate.h"

namespace gpuscale {
namespace {

using Tasks = std::vector<simulator::Task>;

constexpr const char* kLargeNode =
    "resources: {cpu: 96, memory: 384Gi}, gpu: {model: V100, count: 8}";
constexpr const char* kSmallNode = "resources: {cpu: 1, memory: 5000Mi, pods: 100}";

provider::NodeGroups oneGroup(const std::string& fields) {
  Warnings warnings;
  const Document list = readDocument("- {name: g, maxSize: 100000, " + fields + "}", {"bench"});
  return provider::decodeNodeGroupList(Field(list), warnings);
}

Tasks smallPods(std::size_t count) {
  const auto spec = std::make_shared<kube::PodSpec>();
  spec->containers.emplace_back().resources.requests = {
      {kube::kCpu, kube::Quantity::fromMilli(50)},
      {kube::kMemory, kube::Quantity(std::int64_t{100} << 20U)}};
  return Tasks(count, {.spec = spec});
}

/// From a list of single pods to a plan. Unlike cluster-autoscaler's Estimate, which is given its
/// groups, this includes sorting the pods into shapes.
void pack(benchmark::State& state, const Tasks& tasks, const std::string& node) {
  const provider::NodeGroup group = oneGroup(node).groups.front();
  const kube::NodePtr nodeTemplate = group.makeTemplate({.kwokTaint = false});
  estimator::Plan plan;
  while (state.KeepRunning()) {
    estimator::Snapshot cluster;
    std::vector<estimator::Demand> demands;
    for (const simulator::Task& task : tasks) {
      const estimator::ShapePtr shape = cluster.shapes().shapeOf(task.spec);
      if (shape->id == demands.size()) demands.push_back({shape});
      ++demands[shape->id].count;
    }
    Random random(1);
    plan = makePlan(cluster, demands,
                    {{group.name, cluster.emptyState(nodeTemplate), 0, group.maxSize}}, {},
                    estimator::Policy::kStock, random);
  }
  double unplaced = 0;
  for (const estimator::Outcome& outcome : plan.outcomes)
    unplaced += static_cast<double>(outcome.unplaced);
  state.SetLabel(fmt::format("{} pods, {} unplaced, {} nodes, lower bound {}", tasks.size(),
                             unplaced, plan.newNodes.front(), plan.lowerBound.nodes));
}

void replay(benchmark::State& state, const Tasks& tasks) {
  Warnings warnings;
  const simulator::Scenario scenario{
      .groups = oneGroup(std::string(kLargeNode) + ", boot: {delay: 90s, gpuDelay: 30s}"),
      .steps = {{.action = simulator::Trace{"trace", tasks}}}};
  simulator::Result result;
  while (state.KeepRunning()) result = simulate(scenario, warnings);
  state.SetLabel(fmt::format("{} pods ran in {}", result.overall.pods.scheduled,
                             formatDuration(result.simulated)));
}

void registerAll(const char* tracePath) {
  benchmark::RegisterBenchmark("pack/small_pods", pack, smallPods(50'000), kSmallNode);
  if (tracePath == nullptr) {
    fmt::print(stderr,
               "Give the path of openb_pod_list_default.csv for the benchmarks on a real trace.\n");
    return;
  }
  Warnings warnings;
  const Tasks trace = simulator::readOpenbTrace(tracePath, warnings);
  benchmark::RegisterBenchmark("pack/trace", pack, trace, kLargeNode);
  benchmark::RegisterBenchmark("simulate/trace", replay, trace);
}

}  // namespace
}  // namespace gpuscale

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
  try {
    gpuscale::registerAll(argc > 1 ? argv[1] : nullptr);
    benchmark::RunSpecifiedBenchmarks();
  } catch (const std::exception& error) {
    static_cast<void>(std::fputs((std::string(error.what()) + '\n').c_str(), stderr));
    return 2;
  }
  return 0;
}
