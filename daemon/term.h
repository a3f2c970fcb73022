#pragma once

#include <map>
#include <memory>
#include <optional>

#include "daemon/cloud.h"
#include "daemon/telemetry.h"
#include "kwok/event_writer.h"
#include "kwok/kubelet/pod_runner.h"
#include "kwok/metrics/dcgm_collector.h"
#include "kwok/operator/gpu_operator.h"
#include "kwok/vgpu_handshake.h"

namespace gpuscale::daemon {

/// What the collector should know of these groups, which must outlive it.
kwok::DcgmOptions dcgmOptionsFor(const provider::NodeGroups& groups);

/// All that a daemon does only while it leads, which is all that writes to the cluster.
class Term {
 public:
  /// The arguments are as for a Cloud.
  Term(kwok::Clock& clock, kwok::Cluster& cluster, provider::Server& server, Options& options,
       Telemetry& telemetry, Warnings& warnings, std::optional<provider::NodeGroups> edited,
       const Cloud::Hooks& hooks);

  Cloud& cloud() { return *cloud_; }

  /// None until the provider has first served, since cards and pods could be missing.
  std::vector<kwok::Reading> readCards();

 private:
  void tellOf(const provider::Strike& strike);

  kwok::Clock* clock_;
  std::optional<kwok::NodeKeeper> nodeKeeper_;
  std::optional<kwok::PodRunner> podRunner_;
  kwok::VgpuHandshake vgpuHandshake_;
  std::optional<kwok::GpuOperator> gpuOperator_;
  std::optional<kwok::DcgmCollector> cards_;
  std::optional<kwok::EventWriter> events_;
  std::map<std::pair<std::string, provider::FaultKind>, Time> quietUntil_;
  bool isReady_ = false;
  std::unique_ptr<Cloud> cloud_;
};

}  // namespace gpuscale::daemon
