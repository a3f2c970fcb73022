#include "daemon/telemetry.h"

#include <algorithm>

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace gpuscale::daemon {
namespace {

using Counters = prometheus::Family<prometheus::Counter>;
using Histograms = prometheus::Family<prometheus::Histogram>;

const prometheus::Histogram::BucketBoundaries& callBuckets() {
  static const std::vector kSeconds = {0.0001, 0.001, 0.005, 0.025, 0.1, 0.5,
                                       1.0,    2.5,   5.0,   10.0,  30.0};
  return kSeconds;
}

const prometheus::Histogram::BucketBoundaries& bootBuckets() {
  static const std::vector kSeconds = {0.1,   1.0,   5.0,   15.0,  30.0,  60.0,
                                       120.0, 300.0, 600.0, 900.0, 1800.0};
  return kSeconds;
}

void setGauge(prometheus::Registry& registry, const char* name, const char* help,
              const prometheus::Labels& labels, std::int64_t value) {
  prometheus::BuildGauge().Name(name).Help(help).Register(registry).Add(labels).Set(
      static_cast<double>(value));
}

void measure(const provider::Pool& pool, Time now, prometheus::Registry& gauges) {
  const provider::NodeGroup& group = pool.group();
  const prometheus::Labels labels = {{"group", group.name}};
  const std::int64_t failed = std::ranges::count_if(
      pool.unregistered(), [&](std::int64_t number) { return !pool.errorOf(number).empty(); });
  setGauge(gauges, "gpuscale_node_group_min_size", "The group's minSize.", labels, group.minSize);
  setGauge(gauges, "gpuscale_node_group_max_size", "The group's maxSize.", labels, group.maxSize);
  setGauge(gauges, "gpuscale_node_group_target_size", "The instances that are asked for.", labels,
           pool.targetSize());
  setGauge(gauges, "gpuscale_node_group_nodes", "The group's Nodes.", labels, pool.nodeCount());
  setGauge(gauges, "gpuscale_node_group_booting_instances",
           "Instances that have no Node yet, and no error.", labels,
           pool.unregisteredCount() - failed);
  setGauge(gauges, "gpuscale_node_group_failed_instances",
           "Instances that have an error in place of a Node.", labels, failed);
  std::map<provider::FaultKind, std::int64_t> active;
  for (const provider::ArmedFault& armed : pool.faults().schedule())
    active[armed.fault.kind] += armed.isOn(now) ? 1 : 0;
  for (const auto& [kind, count] : active) {
    setGauge(gauges, "gpuscale_faults_active", "The faults that are on.",
             {{"group", group.name}, {"kind", std::string(nameOf(kind))}}, count);
  }
}

}  // namespace

struct Telemetry::Families {
  Counters& counters(const char* name, const char* help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
  }
  Histograms& histograms(const char* name, const char* help) {
    return prometheus::BuildHistogram().Name(name).Help(help).Register(registry);
  }

  prometheus::Registry registry;
  Counters& rpcs = counters("gpuscale_rpc_requests_total", "The gRPC calls that were answered.");
  Histograms& rpcTimes =
      histograms("gpuscale_rpc_duration_seconds", "From a gRPC call to its answer.");
  Counters& apiCalls =
      counters("gpuscale_api_requests_total", "The requests to the API server that have ended.");
  Histograms& apiTimes = histograms("gpuscale_api_request_duration_seconds",
                                    "From a request to the API server to its answer.");
  Histograms& boots = histograms("gpuscale_node_boot_duration_seconds",
                                 "From the request for a node until it has its devices.");
  Counters& strikes =
      counters("gpuscale_faults_injected_total", "The instances and calls that a fault has hit.");
  Counters& reloads = counters("gpuscale_config_reloads_total", "The edits of the group file.");
};

Telemetry::Telemetry() : families_(std::make_unique<Families>()) {
  for (const char* result : {"success", "failure"}) families_->reloads.Add({{"result", result}});
}

Telemetry::~Telemetry() = default;

void Telemetry::onRpc(const char* method, const char* code, Duration took) {
  families_->rpcs.Add({{"method", method}, {"code", code}}).Increment();
  families_->rpcTimes.Add({{"method", method}}, callBuckets()).Observe(toSeconds(took));
}

void Telemetry::onApiCall(const std::string& method, int status, Duration took) {
  families_->apiCalls
      .Add({{"method", method}, {"code", status == 0 ? "none" : std::to_string(status)}})
      .Increment();
  if (method != "WATCH")
    families_->apiTimes.Add({{"method", method}}, callBuckets()).Observe(toSeconds(took));
}

void Telemetry::onBoot(const std::string& group, Duration took) {
  families_->boots.Add({{"group", group}}, bootBuckets()).Observe(toSeconds(took));
}

void Telemetry::onStrike(const provider::Strike& strike) {
  families_->strikes.Add({{"group", strike.group}, {"kind", std::string(nameOf(strike.kind))}})
      .Increment(static_cast<double>(strike.count));
}

void Telemetry::onReload(bool isTaken) {
  families_->reloads.Add({{"result", isTaken ? "success" : "failure"}}).Increment();
}

std::function<void(std::ostream&)> Telemetry::read(provider::Provider* provider, bool leads,
                                                   Time now) {
  // Gauges are made anew, so that a group that is gone leaves none behind.
  prometheus::Registry gauges;
  setGauge(gauges, "gpuscale_leader", "1 unless this replica waits to lead.", {}, leads ? 1 : 0);
  if (provider != nullptr) {
    for (const provider::Pool& pool : provider->pools()) measure(pool, now, gauges);
  }
  std::vector<prometheus::MetricFamily> all = gauges.Collect();
  std::ranges::move(families_->registry.Collect(), std::back_inserter(all));
  return [all = std::move(all)](std::ostream& out) {
    prometheus::TextSerializer().Serialize(out, all);
  };
}

}  // namespace gpuscale::daemon
