#pragma once

#include <optional>
#include <string>

#include "kwok/api/kubeconfig.h"
#include "provider/grpc/tls_files.h"
#include "simulator/result/witness.h"

namespace gpuscale::simulator {

struct LiveOptions {
  kwok::ApiConfig api;
  std::string listen = "127.0.0.1:8086";
  std::optional<provider::TlsFiles> tls;
  bool insecure = false;           ///< Allows an address beyond loopback that is open to all.
  std::string ns = "kube-system";  ///< Where the groups' records are kept meanwhile.
  bool autoscales = false;         ///< Runs gpuscale's own loop, and waits for no autoscaler.
  Duration patience = std::chrono::minutes(5);  ///< For the autoscaler to call, and to be primed.
  Telling telling;
};

/// Plays `scenario`, which was read with Overrides::isLive, on a real cluster and in real time.
/// Time zero is when an autoscaler has connected. However it ends, it then deletes what it has
/// made. Throws InputError and SystemError.
Result playLive(const Scenario& scenario, const LiveOptions& options, Warnings& warnings);

}  // namespace gpuscale::simulator
