#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <grpcpp/impl/service_type.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include "provider/grpc/server.h"

namespace gpuscale::provider {

/// Takes calls from gRPC's threads to the provider of the moment, on the clock's loop, and sees
/// that each is answered exactly once, whatever becomes of that provider.
class Dispatcher {
 public:
  using Context = grpc::CallbackServerContext;
  using Reactor = grpc::ServerUnaryReactor;
  /// The request and the response may be used only within the call of a handler.
  using Handler = std::function<void(Provider&, const kwok::Done&)>;
  using PoolHandler = std::function<void(Provider&, Pool&, const kwok::Done&)>;

  Dispatcher(kwok::RealClock& clock, RpcObserver observer);

  /// Any thread may call these two. `method` is a literal, and `group` is part of the request.
  Reactor* run(Context* context, const char* method, Handler handle);
  /// For a call that names a group, and so meets its faults.
  Reactor* runOnPool(Context* context, const char* method, const std::string& group,
                     PoolHandler handle);

  /// As those of Server.
  void serve(Provider& provider);
  void refuse(std::string reason);
  void pause(kwok::Task idle);
  /// After refuse(), answers now the calls that a fault holds back.
  void flush();

 private:
  struct Call {
    Context* context;
    Reactor* reactor;
    const char* method;
    Time arrived;
    const std::string* group;
    Handler handle;
    std::optional<kwok::Status> outcome;
  };

  Reactor* accept(Call call);
  void begin(std::uint64_t id);
  void conclude(std::uint64_t id, Time notBefore, const kwok::Status& status);
  void answer(std::uint64_t id);
  void switchTo(Provider* provider);
  void finishPause();

  kwok::RealClock* clock_;
  RpcObserver observer_;
  Provider* provider_ = nullptr;
  std::string refusal_ = "gpuscale is still reading the cluster";
  std::uint64_t nextId_ = 0;
  std::map<std::uint64_t, Call> calls_;  // All that are not answered.
  std::set<std::uint64_t> atWork_;       // Those that the provider has.
  std::vector<std::uint64_t> held_;      // Those that came during a pause.
  bool isPaused_ = false;
  kwok::Task onIdle_;
  kwok::Timer endOfWait_;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::provider
