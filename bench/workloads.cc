#include "bench/workloads.h"

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include <fmt/format.h>

#include "base/random.h"
#include "simulator/scenario/trace.h"

namespace gpuscale::bench {
namespace {

constexpr const char* kLargeNode = "resources: {cpu: 96, memory: 384Gi}";

std::string oneGroup(const std::string& fields) {
  return "- {name: g, maxSize: 1000000, " + fields + "}";
}

std::string deployment(const std::string& name, std::int64_t count, const std::string& limits,
                       const std::string& spec = "") {
  return fmt::format(
      "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {0}}}\n"
      "spec: {{replicas: {1}, selector: {{matchLabels: {{app: {0}}}}}, template: {{"
      "metadata: {{labels: {{app: {0}}}}}, "
      "spec: {{containers: [{{name: c, resources: {{limits: {{{2}}}}}}}], {3}}}}}}}\n",
      name, count, limits, spec);
}

std::string claiming(const std::string& name, std::int64_t count, const std::string& deviceClass,
                     const std::string& selector) {
  return fmt::format(
             "---\napiVersion: resource.k8s.io/v1\nkind: ResourceClaimTemplate\n"
             "metadata: {{name: {}}}\nspec: {{spec: {{devices: {{requests: [{{name: r, exactly: "
             "{{deviceClassName: {}, selectors: [{{cel: {{expression: "
             "\"device.attributes['gpu.nvidia.com'].{}\"}}}}]}}}}]}}}}}}\n",
             name, deviceClass, selector) +
         deployment(name, count, "cpu: 1, memory: 1Gi",
                    "resourceClaims: [{name: gpu, resourceClaimTemplateName: " + name + "}]");
}

/// Millicores, MiB and GPUs.
using Size = std::array<std::int64_t, 3>;

std::string deploymentsOf(const std::map<Size, std::int64_t>& pods) {
  std::string yaml;
  int number = 0;
  for (const auto& [size, count] : pods) {
    yaml += deployment(
        fmt::format("w{}", number++), count,
        fmt::format("cpu: {}m, memory: {}Mi, nvidia.com/gpu: {}", size[0], size[1], size[2]));
  }
  return yaml;
}

/// `whole` in so many random parts, none below `least`.
std::vector<std::int64_t> cutUp(std::int64_t whole, std::size_t parts, std::int64_t least,
                                Random& random) {
  const std::int64_t free = whole - (least * static_cast<std::int64_t>(parts));
  std::vector<std::int64_t> ends(parts, free);
  for (std::size_t i = 1; i < parts; ++i)
    ends[i] = static_cast<std::int64_t>(random.below(free + 1));
  std::ranges::sort(ends);
  for (std::size_t i = parts; i-- > 0;) ends[i] += least - (i > 0 ? ends[i - 1] : 0);
  return ends;
}

}  // namespace

Workload smallPods(std::int64_t count, Tie tie) {
  const std::string term =
      "topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: small}}";
  std::string spec;
  if (tie == Tie::kAntiAffinity) {
    spec = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{" +
           term + "}]}}";
  } else if (tie != Tie::kNone) {
    spec =
        "topologySpreadConstraints: [{maxSkew: 2, whenUnsatisfiable: DoNotSchedule, " + term + "}]";
  }
  Workload workload{oneGroup("resources: {cpu: 1, memory: 5000Mi, pods: 100}"),
                    deployment("small", count, "cpu: 50m, memory: 100Mi", spec)};
  if (tie == Tie::kSpreadBesideTinyNode) {
    workload.manifests +=
        "---\napiVersion: v1\nkind: Node\nmetadata: {name: tiny, labels: {kubernetes.io/hostname: "
        "tiny}}\nstatus: {allocatable: {cpu: 10m, memory: 10Mi, pods: 10}}\n";
  }
  return workload;
}

Workload trace(const std::filesystem::path& path) {
  Warnings warnings;
  std::map<Size, std::int64_t> pods;
  for (const simulator::Task& task : simulator::readOpenbTrace(path, warnings).tasks) {
    const kube::ResourceList requests = task.spec->totalRequests();
    ++pods[{kube::quantityOf(requests, kube::kCpu).milliValue(),
            kube::quantityOf(requests, kube::kMemory).value() >> 20U,
            kube::quantityOf(requests, "nvidia.com/gpu").value()}];
  }
  return {oneGroup(std::string(kLargeNode) + ", gpu: {model: V100, count: 8}"),
          deploymentsOf(pods)};
}

Workload wholeCardClaims(std::int64_t count) {
  return {oneGroup(std::string(kLargeNode) + ", gpu: {model: A100-40GB, count: 8, expose: dra}"),
          claiming("whole", count, "gpu.nvidia.com", "type == 'gpu'")};
}

Workload migClaims() {
  Workload workload{
      oneGroup(std::string(kLargeNode) +
               ", gpu: {model: A100-40GB, count: 8, expose: dra, mig: {strategy: dynamic}}")};
  for (const auto& [profile, count] : std::map<std::string, int>{
           {"1g.5gb", 200}, {"2g.10gb", 125}, {"3g.20gb", 100}, {"4g.20gb", 50}, {"7g.40gb", 25}}) {
    workload.manifests += claiming("mig-" + profile.substr(0, 2), count, "mig.nvidia.com",
                                   "profile == '" + profile + "'");
  }
  return workload;
}

Workload cutNodes(const Cut& cut) {
  Random random(cut.seed);
  const Size unit = cut.isFine ? Size{1, 1, 1} : Size{1000, 1024, 1};
  std::map<Size, std::int64_t> pods;
  for (std::int64_t i = 0; i < cut.patterns; ++i) {
    const std::size_t parts = 2 + random.below(cut.mostPods - 1);
    const auto cpu = cutUp(96'000 / unit[0], parts, 1, random);
    const auto memory = cutUp(393'216 / unit[1], parts, 1, random);
    const auto gpus = cutUp(8, parts, 0, random);
    for (std::size_t j = 0; j < parts; ++j)
      pods[{cpu[j] * unit[0], memory[j] * unit[1], gpus[j]}] += (cut.nodes + i) / cut.patterns;
  }
  return {oneGroup(std::string(kLargeNode) + ", gpu: {model: V100, count: 8}"),
          deploymentsOf(pods)};
}

Workload manyShapes(std::int64_t pods) {
  constexpr std::int64_t kShapes = 1000;
  Random random(1);
  const auto upTo = [&](std::size_t most) {
    return 1 + static_cast<std::int64_t>(random.below(most));
  };
  Workload workload;
  for (int i = 0; i < 100; ++i) {
    const std::int64_t cpu = 16 * upTo(12);
    const std::int64_t memory = cpu << upTo(3);
    const std::int64_t gpus = (std::int64_t{1} << upTo(5)) / 4;
    const auto parts = static_cast<double>((30 * cpu) + (4 * memory) + (2000 * gpus));
    workload.groups += fmt::format(
        "- {{name: g{}, maxSize: 1000000, pricePerHour: {:.2f}, resources: {{cpu: {}, memory: "
        "{}Gi}}{}}}\n",
        i, parts * static_cast<double>(90 + upTo(20)) / 1e5, cpu, memory,
        gpus > 0 ? fmt::format(", gpu: {{model: V100, count: {}}}", gpus) : "");
  }
  std::map<Size, std::int64_t> shapes;
  while (std::ssize(shapes) < kShapes)
    shapes[{250 * upTo(128), 512 * upTo(256), (std::int64_t{1} << upTo(4)) / 4}] = pods / kShapes;
  workload.manifests = deploymentsOf(shapes);
  return workload;
}

}  // namespace gpuscale::bench
