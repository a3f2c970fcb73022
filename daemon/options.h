#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "autoscaler/expander/server.h"
#include "autoscaler/settings.h"
#include "kwok/api/kubeconfig.h"
#include "kwok/kubelet/node_keeper.h"
#include "provider/grpc/tls_files.h"
#include "provider/provider.h"

namespace gpuscale::daemon {

struct Options {
  provider::NodeGroups groups;
  std::optional<std::filesystem::path> groupFile;  ///< Where they are from. Its edits are followed.
  provider::ProviderOptions provider;              ///< Its observer is the daemon's to set.
  std::string listen = "127.0.0.1:8086";
  std::optional<provider::TlsFiles> tls;  ///< Mutual TLS on that address.
  bool insecure = false;                ///< Allows an address beyond loopback that is open to all.
  std::optional<kwok::ApiConfig> api;   ///< Empty: a cluster in memory.
  std::optional<Duration> leaderLease;  ///< Takes part in an election, with a Lease this long.
  Duration heartbeat = kwok::NodeKeeper::kHeartbeat;
  /// Runs the loop, in place of cluster-autoscaler.
  std::optional<autoscaler::Settings> autoscale;
  std::optional<std::string> operatorNamespace;          ///< Runs the fake GPU operator.
  std::optional<std::string> metricsListen;              ///< Serves metrics and probes.
  std::optional<autoscaler::ExpanderEndpoint> expander;  ///< Serves the gRPC expander.
};

/// Throws InputError for options that don't go together, or that would let strangers in.
void check(const Options& options, Warnings& warnings);

/// Warns of what in `groups` will not work as it reads under these options.
void warnOfGroups(const provider::NodeGroups& groups, const Options& options, Warnings& warnings);

}  // namespace gpuscale::daemon
