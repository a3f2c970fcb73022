#pragma once

#include <cstdint>
#include <vector>

#include "kube/workload.h"

namespace gpuscale::simulator {

/// One ReplicaSet of a Deployment.
struct Revision {
  std::int64_t replicas = 0;
  std::int64_t ready = 0;
};

/// One step of Kubernetes' Deployment controller: moves replicas from the `old` revisions to the
/// `current` one as far as the strategy allows just now.
void stepRollout(const kube::Workload& deployment, Revision& current, std::vector<Revision>& old);

}  // namespace gpuscale::simulator
