#include "simulator/control_plane/rollout.h"

#include <algorithm>

namespace gpuscale::simulator {

void stepRollout(const kube::Workload& deployment, Revision& current, std::vector<Revision>& old) {
  const std::int64_t wanted = deployment.replicas;
  std::int64_t oldReplicas = 0;
  std::int64_t oldReady = 0;
  for (const Revision& revision : old) {
    oldReplicas += revision.replicas;
    oldReady += std::min(revision.ready, revision.replicas);
  }
  if (oldReplicas == 0) {
    current.replicas = wanted;
    return;
  }
  if (deployment.update == kube::Workload::Update::kRecreate) {
    for (Revision& revision : old) revision.replicas = 0;
    return;
  }

  const std::int64_t surge = deployment.maxSurge.roundedUp(wanted);
  const std::int64_t unavailable =
      std::max<std::int64_t>(deployment.maxUnavailable.roundedDown(wanted), surge == 0 ? 1 : 0);
  const std::int64_t currentReady = std::min(current.ready, current.replicas);
  current.replicas = std::min(wanted, std::max(current.replicas, wanted + surge - oldReplicas));

  // Old pods that are not ready go first, since they serve nobody.
  const std::int64_t mustStay = std::max<std::int64_t>(wanted - unavailable, 0);
  std::int64_t spare = oldReplicas + currentReady - mustStay;
  std::int64_t spareReady = oldReady + currentReady - mustStay;
  for (Revision& revision : old) {
    const std::int64_t unready =
        std::max<std::int64_t>(std::min(revision.replicas - revision.ready, spare), 0);
    const std::int64_t ready =
        std::max<std::int64_t>(std::min(revision.replicas - unready, spareReady), 0);
    revision.replicas -= unready + ready;
    spare -= unready;
    spareReady -= ready;
  }
}

}  // namespace gpuscale::simulator
