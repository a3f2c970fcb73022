#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/process.h"

namespace gpuscale::kwok {

/// What is shown to an API server. Never log one.
struct Identity {
  std::string token;
  std::string certificate;  ///< PEM.
  std::string key;          ///< PEM.
};

/// Where an API server is, and how to be let in.
struct ApiConfig {
  std::string server;
  std::string certificateAuthority;  ///< PEM. Empty trusts the system's authorities.
  std::string tlsServerName;
  bool skipTlsVerify = false;
  std::string proxyUrl;

  Identity identity;
  std::filesystem::path tokenFile;  ///< Read again now and then, as such tokens are rotated.
  std::optional<Command> execPlugin;
};

/// The file's current context. Throws InputError, also for a way of signing in that is not
/// supported.
ApiConfig readKubeconfig(const std::filesystem::path& path);

/// A pod's service account, and the API server that its environment names. Throws InputError.
ApiConfig inClusterConfig(
    const std::filesystem::path& secrets = "/var/run/secrets/kubernetes.io/serviceaccount");

}  // namespace gpuscale::kwok
