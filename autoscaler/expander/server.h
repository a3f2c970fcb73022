#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "provider/groups/node_groups.h"

namespace gpuscale::autoscaler {

struct ExpanderEndpoint {
  std::string address;                ///< `host:port`. Port 0 picks a free one.
  std::filesystem::path certificate;  ///< PEM, as is the key.
  std::filesystem::path key;
};

/// Answers cluster-autoscaler's gRPC expander protocol over TLS, with estimator::judge().
///
/// An answer depends on nothing but the groups, so it is worked out on gRPC's threads, and a large
/// request does not hold up the event loop.
class ExpanderServer {
 public:
  using Log = std::function<void(const std::string&)>;

  /// `log` hears of each choice, on any thread. Throws InputError for a
  /// bad address, certificate or key, and SystemError if the address can't be had.
  ExpanderServer(const provider::NodeGroups& groups, const ExpanderEndpoint& endpoint, Log log);
  ExpanderServer(const ExpanderServer&) = delete;
  ExpanderServer& operator=(const ExpanderServer&) = delete;
  ~ExpanderServer();

  void setGroups(const provider::NodeGroups& groups);

  /// With the port that it got.
  [[nodiscard]] const std::string& address() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace gpuscale::autoscaler
