#include "autoscaler/loop/calls.h"

namespace gpuscale::autoscaler {

void callProvider(kwok::Clock& clock, provider::Pool& pool, std::string_view rpc,
                  const std::function<void(kwok::Done)>& resize, kwok::Done done) {
  constexpr Duration kDeadline = std::chrono::seconds(5);
  const provider::CallFault fault = pool.faults().onCall(rpc);
  if (fault.delay > Duration()) {
    done = [&clock, isLate = fault.delay >= kDeadline,
            due = clock.now() + std::min(fault.delay, kDeadline), done](kwok::Status status) {
      if (isLate) status = {kwok::Status::Code::kUnavailable, "the provider gave no answer in 5s"};
      clock.schedule(due, kwok::Turn::kFirst, [done, status] { done(status); });
    };
  }
  if (!fault.failure.ok()) return done(fault.failure);
  resize(std::move(done));
}

}  // namespace gpuscale::autoscaler
