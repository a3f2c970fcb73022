#pragma once

#include <optional>
#include <string>

#include "autoscaler/expander/server.h"
#include "autoscaler/settings.h"
#include "kwok/api/kubeconfig.h"
#include "provider/provider.h"

/// The provider, the kubelet stand-in and, if asked for, the loop, the expander, the fake GPU
/// operator and the metrics, on the real clock.
namespace gpuscale::daemon {

struct Options {
  provider::NodeGroups groups;
  provider::ProviderOptions provider;
  std::string listen = "127.0.0.1:8086";
  bool insecure = false;               ///< Allows an address beyond loopback.
  std::optional<kwok::ApiConfig> api;  ///< Empty: a cluster in memory.
  std::optional<autoscaler::Settings>
      autoscale;                                 ///< Runs the loop, in place of cluster-autoscaler.
  std::optional<std::string> operatorNamespace;  ///< Runs the fake GPU operator.
  std::optional<std::string> metricsListen;      ///< Serves DCGM metrics.
  std::optional<autoscaler::ExpanderEndpoint> expander;  ///< Serves the gRPC expander.
};

/// Serves until SIGINT or SIGTERM, and leaves the nodes in place. Throws InputError for options
/// that don't go together, and SystemError if a port or the cluster can't be had.
void serve(Options options, Warnings& warnings);

}  // namespace gpuscale::daemon
