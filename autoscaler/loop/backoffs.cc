#include "autoscaler/loop/backoffs.h"

#include <fmt/format.h>

namespace gpuscale::autoscaler {

void Backoffs::fail(const std::string& group, const std::string& cause) {
  const ScaleUpSettings& settings = context_->settings.scaleUp;
  const Time now = context_->clock->now();
  const auto [entry, isFirst] = groups_.try_emplace(group);
  Backoff& backoff = entry->second;
  if (isFirst || now - backoff.lastFailure > settings.backoffReset) {
    backoff.duration = settings.initialBackoff;
  } else if (now - backoff.lastFailure >= backoff.duration) {
    backoff.duration = std::min(2 * backoff.duration, settings.maxBackoff);
  }
  backoff.lastFailure = now;
  backoff.cause = cause;
  ++count_;
  context_->narrate(Topic::kTrouble, fmt::format("{}: backed off for {}, since {}", group,
                                                 formatDuration(backoff.duration), cause));
  context_->pacer.runAtNextTick();
}

std::string Backoffs::explain(const std::string& group, Time now) const {
  const auto found = groups_.find(group);
  if (found == groups_.end()) return "";
  const Time end = found->second.lastFailure + found->second.duration;
  if (end <= now) return "";
  context_->pacer.runFrom(end);
  return fmt::format("backed off for {} more, since {}", formatDuration(end - now),
                     found->second.cause);
}

std::optional<Time> Backoffs::lastFailure(const std::string& group) const {
  const auto found = groups_.find(group);
  return found == groups_.end() ? std::nullopt : std::optional(found->second.lastFailure);
}

}  // namespace gpuscale::autoscaler
