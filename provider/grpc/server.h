#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "kwok/clock/real_clock.h"
#include "provider/grpc/address.h"
#include "provider/grpc/tls_files.h"
#include "provider/provider.h"

namespace gpuscale::provider {

/// Hears, on the loop, of each call that is answered. `code` is gRPC's name for the status.
using RpcObserver = std::function<void(const char* method, const char* code, Duration took)>;

struct ServerOptions {
  std::string address;          ///< `host:port`. Port 0 picks a free one.
  std::optional<TlsFiles> tls;  ///< Empty: plain text.
  RpcObserver observer;
};

/// Serves a Provider to cluster-autoscaler and to `gpuscale fault`, with gRPC health and
/// reflection.
///
/// Calls are answered on the clock's loop. So stop() it, and keep that loop running until the
/// callback comes, before it is destroyed.
class Server {
 public:
  /// Throws InputError for a malformed address or a bad certificate, and SystemError if the address
  /// can't be had. It refuses calls until serve().
  Server(kwok::RealClock& clock, const ServerOptions& options);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  /// With the port that it got.
  [[nodiscard]] const std::string& address() const;

  /// `provider` has started, and lives until the next of these three has taken effect.
  void serve(Provider& provider);
  /// Calls are UNAVAILABLE, and the health service says NOT_SERVING.
  void refuse(std::string reason);
  /// Holds new calls back until serve() or refuse(), either of which also calls off `idle`. That
  /// runs once the provider has answered the calls that it has, or has had two seconds for them.
  void pause(kwok::Task idle);

  /// Refuses all calls, closes the port, and runs `stopped` on the loop. Only the first call
  /// counts.
  void stop(kwok::Task stopped);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace gpuscale::provider
