#include "provider/grpc/dispatcher.h"

#include "base/text.h"

namespace gpuscale::provider {
namespace {

using kwok::Done;
using kwok::Status;

std::pair<grpc::StatusCode, const char*> wireCodeOf(Status::Code code) {
  switch (code) {
    case Status::Code::kOk:
      return {grpc::StatusCode::OK, "OK"};
    case Status::Code::kNotFound:
      return {grpc::StatusCode::NOT_FOUND, "NotFound"};
    case Status::Code::kInvalid:
      return {grpc::StatusCode::INVALID_ARGUMENT, "InvalidArgument"};
    case Status::Code::kRefused:
      return {grpc::StatusCode::FAILED_PRECONDITION, "FailedPrecondition"};
    case Status::Code::kExhausted:
      return {grpc::StatusCode::RESOURCE_EXHAUSTED, "ResourceExhausted"};
    default:
      return {grpc::StatusCode::UNAVAILABLE, "Unavailable"};
  }
}

}  // namespace

Dispatcher::Dispatcher(kwok::RealClock& clock, RpcObserver observer)
    : clock_(&clock),
      observer_(std::move(observer)),
      endOfWait_(clock, [this] { finishPause(); }) {}

Dispatcher::Reactor* Dispatcher::run(Context* context, const char* method, Handler handle) {
  return accept(
      {context, context->DefaultReactor(), method, clock_->now(), nullptr, std::move(handle)});
}

Dispatcher::Reactor* Dispatcher::runOnPool(Context* context, const char* method,
                                           const std::string& group, PoolHandler handle) {
  return accept({context, context->DefaultReactor(), method, clock_->now(), &group,
                 [&group, handle = std::move(handle)](Provider& provider, const Done& done) {
                   if (Pool* pool = provider.find(group)) return handle(provider, *pool, done);
                   done({Status::Code::kNotFound, "there is no node group " + quote(group)});
                 }});
}

Dispatcher::Reactor* Dispatcher::accept(Call call) {
  Reactor* reactor = call.reactor;
  clock_->post([this, call = std::move(call)]() mutable {
    calls_.emplace(++nextId_, std::move(call));
    begin(nextId_);
  });
  return reactor;
}

void Dispatcher::begin(std::uint64_t id) {
  if (isPaused_) return held_.push_back(id);
  Call& call = calls_.at(id);
  // Its caller takes it to have failed, so a resize must not happen now.
  if (call.context->IsCancelled())
    return conclude(id, {}, {Status::Code::kUnavailable, "the caller has given up"});
  if (provider_ == nullptr) return conclude(id, {}, {Status::Code::kUnavailable, refusal_});
  Pool* pool = call.group != nullptr ? provider_->find(*call.group) : nullptr;
  const CallFault fault = pool != nullptr ? pool->faults().onCall(call.method) : CallFault();
  // A caller whose deadline has passed is not kept on the books any longer.
  const auto deadline = std::chrono::time_point_cast<Duration>(call.context->deadline());
  const Time notBefore = fault.delay > Duration() ? std::min(call.arrived + fault.delay,
                                                             deadline + std::chrono::seconds(1))
                                                  : Time();
  if (!fault.failure.ok()) return conclude(id, notBefore, fault.failure);
  atWork_.insert(id);
  const Handler handle = std::move(call.handle);
  handle(*provider_, lifetime_.guard([this, id, notBefore](const Status& status) {
    if (atWork_.erase(id) == 0) return;
    conclude(id, notBefore, status);
    if (atWork_.empty() && onIdle_) endOfWait_.runBy(clock_->now());
  }));
}

void Dispatcher::conclude(std::uint64_t id, Time notBefore, const Status& status) {
  calls_.at(id).outcome = status;
  if (notBefore == Time()) return answer(id);
  clock_->schedule(notBefore, kwok::Turn::kFirst, lifetime_.guard([this, id] { answer(id); }));
}

void Dispatcher::answer(std::uint64_t id) {
  const auto entry = calls_.extract(id);
  if (!entry) return;
  const Call& call = entry.mapped();
  const Status status = call.outcome.value_or(Status{Status::Code::kUnavailable});
  const auto [code, name] = wireCodeOf(status.code);
  if (observer_) observer_(call.method, name, clock_->now() - call.arrived);
  call.reactor->Finish(status.ok() ? grpc::Status::OK : grpc::Status(code, status.message));
}

void Dispatcher::serve(Provider& provider) {
  switchTo(&provider);
}

void Dispatcher::refuse(std::string reason) {
  refusal_ = std::move(reason);
  switchTo(nullptr);
}

void Dispatcher::pause(kwok::Task idle) {
  isPaused_ = true;
  onIdle_ = std::move(idle);
  endOfWait_.runBy(clock_->now() + std::chrono::seconds(atWork_.empty() ? 0 : 2));
}

void Dispatcher::flush() {
  while (!calls_.empty()) answer(calls_.begin()->first);
}

void Dispatcher::switchTo(Provider* provider) {
  for (const std::uint64_t id : std::exchange(atWork_, {}))
    conclude(id, {},
             {Status::Code::kUnavailable, "gpuscale could not wait for the cluster's answer"});
  provider_ = provider;
  isPaused_ = false;
  onIdle_ = nullptr;
  for (const std::uint64_t id : std::exchange(held_, {})) begin(id);
}

void Dispatcher::finishPause() {
  if (onIdle_) std::exchange(onIdle_, nullptr)();
}

}  // namespace gpuscale::provider
