#include "kwok/cluster/write_lanes.h"

namespace gpuscale::kwok {

WriteLanes::WriteLanes(Clock& clock, Cluster& inner, std::function<bool()> mayWrite)
    : clock_(&clock),
      mayWrite_(std::move(mayWrite)),
      cluster_(inner, [this](kube::Kind kind, InterceptedCluster::Send send, Done answer) {
        lanes_[kind].waiting.emplace_back(std::move(send), std::move(answer));
        advance(lanes_[kind]);
      }) {}

void WriteLanes::advance(Lane& lane) {
  while (lane.inFlight < kWidth && !lane.waiting.empty()) {
    const InterceptedCluster::Send send = std::move(lane.waiting.front().first);
    const Done answer = std::move(lane.waiting.front().second);
    lane.waiting.pop_front();
    if (!mayWrite_()) {
      clock_->post([answer] { answer({Status::Code::kUnavailable, "not the leader"}); });
      continue;
    }
    ++lane.inFlight;
    send(lifetime_.guard([this, &lane, answer](const Status& status) {
      --lane.inFlight;
      answer(status);
      advance(lane);
    }));
  }
}

}  // namespace gpuscale::kwok
