#include "simulator/live/waiter.h"

#include <fmt/format.h>

#include "base/error.h"

namespace gpuscale::simulator {

using kwok::Status;

Waiter::Waiter(kwok::RealClock& clock) : clock_(&clock) {
  clock.onTerminationSignal(lifetime_.guard([this] { isSignalled_ = true; }));
}

bool Waiter::until(const std::function<bool()>& isMet, Duration patience) {
  constexpr Duration kPause = std::chrono::milliseconds(100);
  const Time deadline = clock_->now() + patience;
  kwok::Timer wake(*clock_, [this] { clock_->stop(); });
  while (!isMet()) {
    if (isSignalled_ && heedsSignal_) throw SystemError("the run was interrupted");
    if (clock_->now() >= deadline) return false;
    wake.runBy(std::min(deadline, clock_->now() + kPause));
    clock_->run();
  }
  return true;
}

Status Waiter::forCall(const std::function<void(kwok::Done)>& call) {
  std::optional<Status> answer;
  const kwok::Lifetime waiting;
  call(waiting.guard([&](const Status& status) {
    answer = status;
    clock_->post([clock = clock_] { clock->stop(); });
  }));
  until([&] { return answer.has_value(); });
  return answer.value_or(Status());
}

void Waiter::forSuccess(const std::string& what, const std::function<void(kwok::Done)>& call) {
  if (const Status status = forCall(call); !status.ok())
    throw SystemError(fmt::format("cannot {}: {}", what, status.message));
}

std::vector<kube::ObjectPtr> Waiter::list(kwok::Cluster& cluster, kube::Kind kind) {
  const auto all = std::make_shared<std::vector<kube::ObjectPtr>>();
  forSuccess(fmt::format("list {}", kube::infoOf(kind).plural), [&](const kwok::Done& done) {
    cluster.list(kind, [all, done](const Status& status, const auto& objects) {
      *all = objects;
      done(status.ignoringNotFound());
    });
  });
  return *all;
}

}  // namespace gpuscale::simulator
