#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "kwok/api/api_cluster.h"
#include "kwok/cluster/memory_cluster.h"
#include "test/support/inputs.h"

namespace gpuscale::test {

/// A Cluster on the real clock, with calls that wait for their answers.
class Connection {
 public:
  struct Answer {
    kwok::Status status;
    kube::ObjectPtr object;
  };

  /// In memory if there is no `api`.
  explicit Connection(const std::optional<kwok::ApiConfig>& api)
      : cluster_(api ? kwok::connectToApiServer(clock_, *api, nullptr)
                     : std::make_unique<kwok::MemoryCluster>(clock_)) {}

  kwok::Cluster* operator->() { return cluster_.get(); }

  /// Runs the loop until `condition` holds. False if it has not after a minute.
  bool runUntil(const std::function<bool()>& condition) {
    for (const Time deadline = clock_.now() + 1min; !condition();) {
      if (clock_.now() > deadline) return false;
      clock_.schedule(clock_.now() + 2ms, kwok::Turn::kLast, [this] { clock_.stop(); });
      clock_.run();
    }
    return true;
  }

  /// Calls `method` with these arguments and a callback, which must not run within the call.
  template <typename Method, typename... Arguments>
  Answer call(Method method, const Arguments&... arguments) {
    const auto answer = std::make_shared<std::optional<Answer>>();
    std::invoke(method, *cluster_, arguments...,
                [answer](const kwok::Status& status, const auto&... object) {
                  *answer = Answer{status, object...};
                });
    EXPECT_FALSE(answer->has_value());
    runUntil([&] { return answer->has_value(); });
    return answer->value_or(Answer{{kwok::Status::Code::kUnavailable, "no answer"}});
  }

 private:
  kwok::RealClock clock_;
  std::unique_ptr<kwok::Cluster> cluster_;
};

}  // namespace gpuscale::test
