#pragma once

#include <string>

#include "daemon/http_server.h"
#include "kwok/metrics/dcgm_collector.h"
#include "provider/groups/node_groups.h"

namespace gpuscale::daemon {

/// What the collector should know of these groups, which must outlive it.
kwok::DcgmOptions dcgmOptionsFor(const provider::NodeGroups& groups);

/// What `--metrics-listen` serves.
class Metrics {
 public:
  /// Throws as HttpServer does.
  Metrics(kwok::RealClock& clock, kwok::Cluster& cluster, const provider::NodeGroups& groups,
          const std::string& address, Warnings& warnings);

  [[nodiscard]] const std::string& address() const { return server_.address(); }

  /// Until this is called a scrape gets a 503, since cards and pods may be missing from it.
  void setReady() { isReady_ = true; }

 private:
  Page scrape();

  kwok::DcgmCollector collector_;
  bool isReady_ = false;
  HttpServer server_;
};

}  // namespace gpuscale::daemon
