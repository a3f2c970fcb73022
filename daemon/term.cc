#include "daemon/term.h"

#include <cctype>

#include "base/log.h"
#include "provider/primer.h"

namespace gpuscale::daemon {

kwok::DcgmOptions dcgmOptionsFor(const provider::NodeGroups& groups) {
  const auto cardsOf = [&groups](const kube::Node& node) -> const gpu::Cards* {
    const std::optional<provider::InstanceId> id = provider::parseProviderId(node.providerId);
    const provider::NodeGroup* group = id ? groups.find(id->group) : nullptr;
    return group != nullptr && group->cards ? &*group->cards : nullptr;
  };
  return {
      .watchesDra = groups.hasDraDevices(), .cardsOf = cardsOf, .isLeftOut = provider::isPrimer};
}

Term::Term(kwok::Clock& clock, kwok::Cluster& cluster, provider::Server& server, Options& options,
           Telemetry& telemetry, Warnings& warnings, std::optional<provider::NodeGroups> edited,
           const Cloud::Hooks& hooks)
    : clock_(&clock), vgpuHandshake_(clock, cluster) {
  if (options.provider.kubelet == kwok::KubeletMode::kBuiltin) {
    // Nothing checks heartbeats in memory.
    if (options.api) nodeKeeper_.emplace(clock, cluster, options.heartbeat);
    podRunner_.emplace(clock, cluster, kwok::PodRunnerOptions());
  }
  if (options.operatorNamespace)
    gpuOperator_.emplace(clock, cluster, *options.operatorNamespace, log::warning);
  if (options.metricsListen)
    cards_.emplace(clock, cluster, dcgmOptionsFor(options.groups), warnings);
  // Nor does anything expire Events there.
  if (options.api) events_.emplace(clock, cluster);
  options.provider.observer = {.onStrike =
                                   [this, &telemetry](const provider::Strike& strike) {
                                     telemetry.onStrike(strike);
                                     tellOf(strike);
                                   },
                               .onBoot = std::bind_front(&Telemetry::onBoot, &telemetry)};
  const auto onStart = [this, tell = hooks.onStart](const kwok::Status& status) {
    isReady_ = status.ok();
    if (isReady_ && gpuOperator_) gpuOperator_->start();
    tell(status);
  };
  const auto onReload = [this, &options, tell = hooks.onReload](const std::string& problem) {
    if (cards_ && options.groups.hasDraDevices()) cards_->watchDra();
    tell(problem);
  };
  cloud_ = std::make_unique<Cloud>(clock, cluster, server, options, std::move(edited),
                                   Cloud::Hooks{onStart, onReload});
}

std::vector<kwok::Reading> Term::readCards() {
  return isReady_ && cards_ ? cards_->read() : std::vector<kwok::Reading>();
}

void Term::tellOf(const provider::Strike& strike) {
  using provider::FaultKind;
  // Some calls come thousands of times a loop. The metrics count them all.
  if (strike.count > 0 &&
      (strike.kind == FaultKind::kRpcDelay || strike.kind == FaultKind::kRpcError)) {
    Time& quietUntil = quietUntil_[{strike.group, strike.kind}];
    if (clock_->now() < quietUntil) return;
    quietUntil = clock_->now() + std::chrono::seconds(10);
  }
  log::info(describe(strike));
  if (!events_ || !strike.about) return;
  std::string reason(nameOf(strike.kind));
  reason.front() = static_cast<char>(std::toupper(reason.front()));
  events_->warn(*strike.about, reason, describe(strike));
}

}  // namespace gpuscale::daemon
