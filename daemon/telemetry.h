#pragma once

#include <functional>
#include <iosfwd>
#include <memory>
#include <string>

#include "provider/provider.h"

namespace gpuscale::daemon {

/// The daemon's own Prometheus metrics. docs/monitoring.md lists them.
class Telemetry {
 public:
  Telemetry();
  Telemetry(const Telemetry&) = delete;
  Telemetry& operator=(const Telemetry&) = delete;
  ~Telemetry();

  void onRpc(const char* method, const char* code, Duration took);
  void onApiCall(const std::string& method, int status, Duration took);
  void onBoot(const std::string& group, Duration took);
  void onStrike(const provider::Strike& strike);
  void onReload(bool isTaken);

  /// The metrics as they are now, to be written on any thread. `provider` may be null.
  std::function<void(std::ostream&)> read(provider::Provider* provider, bool leads, Time now);

 private:
  struct Families;

  std::unique_ptr<Families> families_;
};

}  // namespace gpuscale::daemon
