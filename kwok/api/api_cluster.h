#pragma once

#include <memory>

#include "base/warnings.h"
#include "kwok/api/call_observer.h"
#include "kwok/api/kubeconfig.h"
#include "kwok/clock/real_clock.h"
#include "kwok/cluster/cluster.h"

namespace gpuscale::kwok {

/// The Cluster behind a real API server. Nothing is sent until it is used. `warnings`, unless null,
/// hears of fields in the cluster's objects that are not modelled.
std::unique_ptr<Cluster> connectToApiServer(RealClock& clock, ApiConfig config, Warnings* warnings,
                                            CallObserver observer = {});

}  // namespace gpuscale::kwok
