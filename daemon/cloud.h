#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "autoscaler/loop/loop.h"
#include "daemon/options.h"
#include "provider/grpc/server.h"

namespace gpuscale::daemon {

/// The provider and the loop for the groups of the moment, behind the gRPC server.
///
/// All that they know is in the cluster. So new groups are taken up as a restart would: both are
/// made anew, while the server holds calls back.
class Cloud {
 public:
  struct Hooks {
    /// The provider serves, or its first start has failed. It tries again unless it is destroyed.
    std::function<void(const kwok::Status&)> onStart;
    /// New groups are in force, if `problem` is empty.
    std::function<void(const std::string& problem)> onReload;
  };

  /// Starts with the groups of `options`, which it keeps up to date, or with `edited` ones, if
  /// those can be taken. The references must outlive it. It leaves the server as it is when it is
  /// destroyed, so have that refuse calls first.
  Cloud(kwok::Clock& clock, kwok::Cluster& cluster, provider::Server& server, Options& options,
        std::optional<provider::NodeGroups> edited, Hooks hooks);

  /// Null unless it serves.
  provider::Provider* provider() { return isServing_ ? provider_.get() : nullptr; }

  /// It serves, or holds calls back for the moment of a reload.
  [[nodiscard]] bool isReady() const { return isReady_; }

  /// Groups that leave out one that has nodes are refused, and wait until it has none, or
  /// until the next offer, which may be of nothing.
  void offer(std::optional<provider::NodeGroups> groups);
  [[nodiscard]] bool hasOffer() const { return offered_.has_value(); }

  /// Does nothing more by itself.
  void freeze();

 private:
  void open();
  void onOpened(const kwok::Status& status);
  void tryReload();
  void preflight(const provider::NodeGroups& groups, const kwok::Done& done);
  [[nodiscard]] bool mayTake(const provider::NodeGroups& groups);
  void swap();

  kwok::Clock* clock_;
  kwok::Cluster* cluster_;
  provider::Server* server_;
  Options* options_;
  Hooks hooks_;
  std::unique_ptr<provider::Provider> provider_;
  std::optional<autoscaler::Loop> loop_;
  bool isServing_ = false;
  bool isReady_ = false;
  bool hasServed_ = false;
  bool isReloading_ = false;
  bool isOfferNew_ = false;  // It came after the last preflight began, and needs its own.
  bool isFrozen_ = false;
  std::optional<provider::NodeGroups> offered_;
  std::optional<provider::NodeGroups> fallback_;  // The last that worked, while new ones start.
  std::string lastRefusal_;
  kwok::Timer reopen_;
  kwok::Timer retryReload_;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::daemon
