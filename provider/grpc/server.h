#pragma once

#include <memory>
#include <string>

#include "kwok/clock/real_clock.h"
#include "provider/grpc/address.h"
#include "provider/provider.h"

namespace gpuscale::provider {

/// Serves a Provider to cluster-autoscaler, in plain text, with gRPC health and reflection.
///
/// Calls are answered on the clock's loop. So stop() it, and keep that loop running until the
/// callback comes, before it is destroyed.
class Server {
 public:
  /// `address` is `host:port`; port 0 picks a free one. Throws InputError if it is malformed, and
  /// SystemError if it can't be had.
  Server(kwok::RealClock& clock, Provider& provider, const std::string& address);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  /// With the port that it got.
  [[nodiscard]] const std::string& address() const;

  /// Until this is called, calls are UNAVAILABLE and the health service says NOT_SERVING.
  void setReady();

  /// Takes no more calls, and runs `stopped` on the loop once those under way are answered. Only
  /// the first call counts.
  void stop(kwok::Task stopped);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace gpuscale::provider
