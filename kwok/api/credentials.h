#pragma once

#include "kwok/api/kubeconfig.h"

namespace gpuscale::kwok {

/// Keeps an Identity fresh: rereads a token file every minute, and reruns an exec plugin when what
/// it gave expires.
class Credentials {
 public:
  explicit Credentials(const ApiConfig& config) : config_(&config) {}

  /// May wait for a plugin. Throws SystemError or InputError, with no secret in the message.
  const Identity& current(Time now);

  /// The server has rejected `used`. True if another try could go better.
  bool reject(const Identity& used);

 private:
  void runPlugin(const Command& plugin);

  const ApiConfig* config_;
  Identity identity_;
  Time validUntil_ = Time::min();
};

}  // namespace gpuscale::kwok
