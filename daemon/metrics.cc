#include "daemon/metrics.h"

#include <algorithm>

#include "kwok/metrics/dcgm_format.h"

namespace gpuscale::daemon {

kwok::DcgmOptions dcgmOptionsFor(const provider::NodeGroups& groups) {
  const auto cardsOf = [&groups](const kube::Node& node) -> const gpu::Cards* {
    const std::optional<provider::InstanceId> id = provider::parseProviderId(node.providerId);
    const provider::NodeGroup* group = id ? groups.find(id->group) : nullptr;
    return group != nullptr && group->cards ? &*group->cards : nullptr;
  };
  const auto isPrimer = [](const kube::Node& node) {
    return kwok::isFake(node) && node.meta.name.ends_with("-primer");
  };
  const auto hasDevices = [](const provider::NodeGroup& group) { return !group.pools.empty(); };
  return {.watchesDra = std::ranges::any_of(groups.groups, hasDevices),
          .cardsOf = cardsOf,
          .isLeftOut = isPrimer};
}

Metrics::Metrics(kwok::RealClock& clock, kwok::Cluster& cluster, const provider::NodeGroups& groups,
                 const std::string& address, Warnings& warnings)
    : collector_(clock, cluster, dcgmOptionsFor(groups), warnings),
      server_(clock, address, {{"/metrics", [this] { return scrape(); }}}) {}

Page Metrics::scrape() {
  if (!isReady_) return Page::text(503, "starting\n");
  return {.contentType = "text/plain; version=0.0.4; charset=utf-8",
          .write = [readings = collector_.read()](std::ostream& out) {
            kwok::writeDcgmMetrics(readings, out);
          }};
}

}  // namespace gpuscale::daemon
