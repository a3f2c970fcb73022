// gpuscale_bench [TRACE.csv] [--benchmark_...]: docs/benchmarks.md has the method and the figures.

#include <functional>
#include <numeric>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "autoscaler/offline/question.h"
#include "base/document/reader.h"
#include "base/heap.h"
#include "bench/workloads.h"
#include "estimator/appraisal.h"
#include "provider/groups/reader.h"
#include "simulator/simulate.h"

namespace gpuscale::bench {
namespace {

using estimator::Policy;

provider::NodeGroups groupsOf(const std::string& list) {
  Warnings warnings;
  const Document document = readDocument(list, {"bench"});
  return provider::decodeNodeGroupList(Field(document), warnings);
}

/// From pods that are sorted into shapes, as cluster-autoscaler's Estimate is given them, to a
/// plan. Each round starts from a new snapshot, so nothing is remembered. Under `best`, the time
/// includes the plan of `stock` and the lower bound.
void pack(benchmark::State& state, const std::function<Workload()>& make, Policy policy) {
  const Workload workload = make();
  const provider::NodeGroups groups = groupsOf(workload.groups);
  Warnings warnings;
  const kube::Manifests objects = kube::parseManifests(workload.manifests, "bench", warnings);
  std::optional<autoscaler::ClusterState> cluster;
  autoscaler::Question question;
  estimator::Plan plan;
  estimator::LowerBound bound;
  while (state.KeepRunning()) {
    state.PauseTiming();
    plan = {};
    question = {};
    question = pose(groups, objects, {}, cluster.emplace(0), warnings);
    state.ResumeTiming();
    Random random(1);
    plan = makePlan(cluster->snapshot(), question.errand, policy, random);
    if (policy == Policy::kBest) bound = lowerBoundOf(cluster->snapshot(), question.errand, plan);
  }
  std::string label = fmt::format(
      "{} pods of {} shapes on {} nodes", plan.bill.placed, question.errand.demands.size(),
      std::reduce(plan.bill.newNodes.begin(), plan.bill.newNodes.end()));
  if (policy == Policy::kBest) label += fmt::format(", bound {}", bound.nodes);
  if (plan.bill.pricePerHour) label += fmt::format(", price {:.0f}", *plan.bill.pricePerHour);
  if (bound.pricePerHour) label += fmt::format(", bound {:.0f}", *bound.pricePerHour);
  state.SetLabel(label);
}

/// `pods` tasks of the trace's sizes, which arrive over 30 days and run for up to 6.
simulator::Trace monthOf(const simulator::Trace& real, std::int64_t pods) {
  constexpr Duration kMonth = std::chrono::days(30);
  Random random(1);
  simulator::Trace month{.workloads = real.workloads};
  for (std::int64_t i = 0; i < pods; ++i) {
    simulator::Task& task =
        month.tasks.emplace_back(real.tasks.at(random.below(real.tasks.size())));
    task.name = fmt::format("task-{}", i);
    task.arrival = kMonth / pods * i;
    task.runTime = std::chrono::seconds(random.below(std::size_t{6} * 86'400));
  }
  return month;
}

/// The trace itself if `pods` is 0.
void replay(benchmark::State& state, const char* tracePath, std::int64_t pods, bool evictable) {
  Warnings warnings;
  simulator::Trace tasks = simulator::readOpenbTrace(tracePath, warnings);
  simulator::Scenario scenario{
      .groups = groupsOf("- {name: g, maxSize: 100000, resources: {cpu: 96, memory: 384Gi}, "
                         "gpu: {model: V100, count: 8}, boot: {delay: 90s, gpuDelay: 30s}}")};
  if (pods > 0) {
    tasks = monthOf(tasks, pods);
    scenario.duration = std::chrono::days(30);
  }
  tasks.evictable = evictable;
  scenario.steps.push_back({.action = std::move(tasks)});
  simulator::Result result;
  while (state.KeepRunning()) result = simulate(scenario, warnings);
  state.SetLabel(fmt::format("{} pods ran in {}, on up to {} nodes", result.overall.pods.scheduled,
                             formatDuration(result.simulated), result.groups.at(0).peak));
}

void add(const std::string& name, const std::function<Workload()>& make) {
  for (const Policy policy : {Policy::kStock, Policy::kBest})
    benchmark::RegisterBenchmark(fmt::format("{}/{}", nameOf(policy), name).c_str(), pack, make,
                                 policy);
}

void addCuts() {
  for (const bool isFine : {false, true}) {
    for (const std::int64_t mostPods : {4, 8}) {
      for (const auto& [nodes, patterns] :
           {std::pair(100, 10), {1000, 20}, {1000, 100}, {10000, 300}, {100, 100}, {500, 500}}) {
        const Cut cut{nodes, patterns, mostPods, isFine};
        const std::string name = fmt::format("best/cut/{}/pods:{}/nodes:{}/patterns:{}",
                                             isFine ? "fine" : "coarse", mostPods, nodes, patterns);
        benchmark::RegisterBenchmark(
            name.c_str(), pack, [=] { return cutNodes(cut); }, Policy::kBest);
      }
    }
  }
}

void registerAll(const char* tracePath) {
  add("small_pods", [] { return smallPods(50'000, Tie::kNone); });
  add("anti_affinity", [] { return smallPods(2000, Tie::kAntiAffinity); });
  add("spread", [] { return smallPods(2000, Tie::kSpread); });
  add("spread_beside_tiny_node", [] { return smallPods(2000, Tie::kSpreadBesideTinyNode); });
  add("whole_card_claims", [] { return wholeCardClaims(1000); });
  add("mig_claims", migClaims);
  for (const std::int64_t pods : {100'000, 1'000'000})
    add(fmt::format("many_shapes/{}", pods), [=] { return manyShapes(pods); });
  addCuts();
  if (tracePath == nullptr) {
    fmt::print(stderr,
               "Give the path of openb_pod_list_default.csv for the benchmarks on a real trace.\n");
    return;
  }
  add("trace", [=] { return trace(tracePath); });
  benchmark::RegisterBenchmark("simulate/trace", replay, tracePath, 0, false);
  for (const bool evictable : {false, true}) {
    for (const std::int64_t pods : {100'000, 1'000'000}) {
      const std::string name =
          fmt::format("simulate/month/{}/{}", evictable ? "jobs" : "pods", pods);
      benchmark::RegisterBenchmark(name.c_str(), replay, tracePath, pods, evictable);
    }
  }
}

}  // namespace
}  // namespace gpuscale::bench

int main(int argc, char** argv) {
  gpuscale::preferHugePages();
  benchmark::Initialize(&argc, argv);
  benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
  try {
    gpuscale::bench::registerAll(argc > 1 ? argv[1] : nullptr);
    benchmark::RunSpecifiedBenchmarks();
  } catch (const std::exception& error) {
    static_cast<void>(std::fputs((std::string(error.what()) + '\n').c_str(), stderr));
    return 2;
  }
  return 0;
}
