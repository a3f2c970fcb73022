#include "daemon/daemon.h"

#include <fmt/format.h>

#include "autoscaler/loop/loop.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "daemon/metrics.h"
#include "kube/names.h"
#include "kwok/api/api_cluster.h"
#include "kwok/cluster/memory_cluster.h"
#include "kwok/kubelet/node_keeper.h"
#include "kwok/kubelet/pod_runner.h"
#include "kwok/operator/gpu_operator.h"
#include "kwok/vgpu_handshake.h"
#include "provider/grpc/server.h"

namespace gpuscale::daemon {
namespace {

void check(const Options& options, Warnings& warnings) {
  if (!provider::isLoopback(options.listen) && !options.insecure) {
    throw InputError(
        fmt::format("--listen: anyone who reaches {} can add and delete nodes; use a "
                    "loopback address, or give --insecure",
                    options.listen));
  }
  if (options.metricsListen && !provider::isLoopback(*options.metricsListen) && !options.insecure) {
    throw InputError(
        fmt::format("--metrics-listen: anyone who reaches {} can read the names of nodes and pods; "
                    "use a loopback address, or give --insecure",
                    *options.metricsListen));
  }
  if (options.expander && !provider::isLoopback(options.expander->address) && !options.insecure) {
    throw InputError(
        fmt::format("--expander-listen: anyone who reaches {} can query the expander; use a "
                    "loopback address, or give --insecure",
                    options.expander->address));
  }
  if (options.operatorNamespace && !kube::isDnsLabel(*options.operatorNamespace)) {
    throw InputError(fmt::format("--gpu-operator: expected a namespace of {}, got {}",
                                 kube::kDnsLabelForm, quote(*options.operatorNamespace)));
  }
  if (options.provider.kubelet == kwok::KubeletMode::kKwok && !options.api) {
    throw InputError("--kubelet kwok needs a cluster: give --kubeconfig or --in-cluster");
  }
  if (options.autoscale) {
    autoscaler::warnOfUnmodelled(options.groups, *options.autoscale, warnings);
    return;
  }
  for (const provider::NodeGroup& group : options.groups.groups) {
    const bool devicesLag = group.boot.gpuDelay > Duration() || !group.pools.empty();
    if (group.autoscaling == provider::AutoscalingOverrides() || !devicesLag) continue;
    warnings.add(
        group.name +
        ": with any `autoscaling` option, cluster-autoscaler 1.35 and later count a node as "
        "unready until its devices appear, and may buy another");
  }
}

std::unique_ptr<kwok::Cluster> openCluster(kwok::RealClock& clock, const Options& options,
                                           Warnings& warnings) {
  if (!options.api) return std::make_unique<kwok::MemoryCluster>(clock);
  // What pods ask for matters only to the loop.
  return kwok::connectToApiServer(clock, *options.api, options.autoscale ? &warnings : nullptr);
}

}  // namespace

void serve(Options options, Warnings& warnings) {
  check(options, warnings);
  kwok::RealClock clock;
  const std::unique_ptr<kwok::Cluster> cluster = openCluster(clock, options, warnings);
  provider::Provider provider(clock, *cluster, std::move(options.groups), options.provider);

  std::optional<kwok::NodeKeeper> nodeKeeper;
  std::optional<kwok::PodRunner> podRunner;
  if (options.provider.kubelet == kwok::KubeletMode::kBuiltin) {
    // Nothing checks heartbeats in memory.
    if (options.api) nodeKeeper.emplace(clock, *cluster);
    podRunner.emplace(clock, *cluster, kwok::PodRunnerOptions());
  }
  const kwok::VgpuHandshake vgpuHandshake(clock, *cluster);
  std::optional<autoscaler::Loop> loop;
  if (options.autoscale) {
    // In a cluster, a ConfigMap of any other namespace must not steer purchases.
    if (!options.autoscale->configNamespace)
      options.autoscale->configNamespace = autoscaler::kDefaultConfigNamespace;
    loop.emplace(clock, *cluster, provider,
                 autoscaler::LoopOptions{.settings = *options.autoscale,
                                         .narrator = log::info,
                                         .runsWhenIdle = true,
                                         .warn = log::warning});
  }
  std::optional<kwok::GpuOperator> gpuOperator;
  if (options.operatorNamespace) {
    gpuOperator.emplace(clock, *cluster, *options.operatorNamespace, log::warning);
  }
  // These come before the gRPC server, which can't be destroyed without stop() if they throw.
  std::optional<Metrics> metrics;
  if (options.metricsListen) {
    metrics.emplace(clock, *cluster, provider.groups(), *options.metricsListen, warnings);
  }
  std::optional<autoscaler::ExpanderServer> expander;
  if (options.expander) {
    expander.emplace(provider.groups(), *options.expander, log::info);
    log::info("the expander is at " + expander->address());
  }

  provider::Server server(clock, provider, options.listen);
  const auto stop = [&] { server.stop([&] { clock.stop(); }); };
  clock.onTerminationSignal(stop);
  kwok::Status started;
  provider.start([&](const kwok::Status& status) {
    started = status;
    if (!status.ok()) return stop();
    server.setReady();
    if (loop) loop->start();
    if (gpuOperator) gpuOperator->start();
    if (metrics) {
      metrics->setReady();
      log::info(fmt::format("metrics are at http://{}/metrics", metrics->address()));
    }
    log::info(fmt::format("serving {} on {}, for {}",
                          counted(std::ssize(provider.pools()), "node group"), server.address(),
                          options.api ? options.api->server : "a cluster in memory"));
  });
  clock.run();
  if (!started.ok()) throw SystemError("cannot use the cluster: " + started.message);
  log::info("stopped; the nodes stay");
}

}  // namespace gpuscale::daemon
