#pragma once

#include <memory>
#include <string>
#include <vector>

#include "test/support/control_plane.h"

// The two autoscalers of the live tests, both with timers so short that a cycle takes seconds.
namespace gpuscale::test {

/// `more`, and the short timers that it does not set itself.
std::vector<std::string> quickFlagsAnd(std::vector<std::string> more);

/// `flags` as the arguments of a gpuscale command, after `arguments`.
std::vector<std::string> withAutoscalerFlags(std::vector<std::string> arguments,
                                             const std::vector<std::string>& flags);

/// `serveArguments`, with those that have the daemon run its own loop.
std::vector<std::string> withOwnLoop(std::vector<std::string> serveArguments,
                                     const std::vector<std::string>& moreFlags = {});

/// The real cluster-autoscaler that CLUSTER_AUTOSCALER_BIN names. Its log is shown if the test has
/// failed.
class StockAutoscaler {
 public:
  static constexpr const char* kAbsent =
      "NOT TESTED against cluster-autoscaler: set CLUSTER_AUTOSCALER_BIN to one";

  static bool isThere();
  /// The 36 of 1.36.
  static std::int64_t minorVersion();

  /// `moreConfig` is YAML for its cloud config.
  StockAutoscaler(const ControlPlane& plane, const std::string& providerAddress,
                  const std::vector<std::string>& moreFlags, const std::string& moreConfig = "");
  StockAutoscaler(const StockAutoscaler&) = delete;
  StockAutoscaler& operator=(const StockAutoscaler&) = delete;
  ~StockAutoscaler();

  [[nodiscard]] std::string log() const { return process_.errors(); }

 private:
  TempDir files_;
  Process process_;
};

/// How many instances a group has ever been asked for.
std::string everRequested(ControlPlane& plane, const std::string& group);

}  // namespace gpuscale::test
