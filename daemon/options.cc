#include "daemon/options.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "kube/names.h"
#include "provider/grpc/address.h"

namespace gpuscale::daemon {
namespace {

using namespace std::chrono_literals;

void checkAddresses(const Options& options) {
  if (options.insecure) return;
  if (!options.tls) provider::refuseOpenProvider(options.listen);
  if (options.metricsListen) {
    provider::refuseOpenAddress("--metrics-listen", *options.metricsListen,
                                "read the names of nodes and pods");
  }
  if (options.expander)
    provider::refuseOpenAddress("--expander-listen", options.expander->address,
                                "query the expander");
}

void checkTimes(const Options& options, Warnings& warnings) {
  if (options.leaderLease && !options.api)
    throw InputError("--leader-elect needs a cluster: give --kubeconfig or --in-cluster");
  const Duration lease = options.leaderLease.value_or(1s);
  if (lease < 1s || lease > 24h || lease % 1s != 0s)
    throw InputError("--leader-elect-lease-duration: expected whole seconds from 1s to 1d, got " +
                     formatDuration(lease));
  if (options.heartbeat < 100ms || options.heartbeat > 24h)
    throw InputError("--heartbeat-interval: expected from 100ms to 1d, got " +
                     formatDuration(options.heartbeat));
  if (options.heartbeat > 35s) {
    warnings.add(
        "--heartbeat-interval: nodes turn unready unless the controller manager's "
        "--node-monitor-grace-period, 50s by default, is 15s longer than this");
  }
}

}  // namespace

void check(const Options& options, Warnings& warnings) {
  if (options.tls && options.tls->authority.empty())
    throw InputError("--tls-ca: expected the authority that signs the callers' certificates");
  checkAddresses(options);
  if (options.operatorNamespace && !kube::isDnsLabel(*options.operatorNamespace)) {
    throw InputError(fmt::format("--gpu-operator: expected a namespace of {}, got {}",
                                 kube::kDnsLabelForm, quote(*options.operatorNamespace)));
  }
  if (options.provider.kubelet == kwok::KubeletMode::kKwok && !options.api) {
    throw InputError("--kubelet kwok needs a cluster: give --kubeconfig or --in-cluster");
  }
  if (!kube::isDnsLabel(options.provider.ns))
    throw InputError(fmt::format("--namespace: expected {}, got {}", kube::kDnsLabelForm,
                                 quote(options.provider.ns)));
  checkTimes(options, warnings);
  warnOfGroups(options.groups, options, warnings);
}

void warnOfGroups(const provider::NodeGroups& groups, const Options& options, Warnings& warnings) {
  if (options.autoscale) {
    autoscaler::warnOfUnmodelled(groups, *options.autoscale, warnings);
    return;
  }
  for (const provider::NodeGroup& group : groups.groups) {
    if (group.autoscaling == provider::AutoscalingOverrides() || !groups.isSeenToStart(group))
      continue;
    warnings.add(
        group.name +
        ": with any `autoscaling` option, cluster-autoscaler 1.35 and later count a node as "
        "unready until its devices appear, and may buy another");
  }
}

}  // namespace gpuscale::daemon
