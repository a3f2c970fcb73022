#pragma once

#include <string>

#include "scheduler/gangs.h"

namespace gpuscale::scheduler {

/// The commonest reasons for which nodes can't take a pod of `shape`, such as
/// "on 3 nodes, nvidia.com/gpu: needs 4, 2 free". Empty if one can.
std::string whyNoNode(Context& context, const estimator::Shape& shape);

/// What a gang lacks, given the pods that `reached` counts: "3 of the 4 pods that it needs".
std::string describeShortfall(const Headcount& reached, const kube::Quorum& quorum);

}  // namespace gpuscale::scheduler
