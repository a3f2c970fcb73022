#pragma once

#include <vector>

#include "estimator/judge.h"
#include "provider/groups/node_groups.h"

namespace grpcplugin {
class BestOptionsRequest;
}  // namespace grpcplugin

namespace gpuscale::autoscaler {

struct Tender {
  std::vector<estimator::Work> work;
  std::vector<estimator::Bid> bids;  ///< One for each option, in their order.
};

/// A group that is not among `groups` is known only by its template, and has no price. Throws
/// InputError for a pod or a template that can't be decoded.
Tender decodeRequest(const grpcplugin::BestOptionsRequest& request,
                     const provider::NodeGroups& groups);

}  // namespace gpuscale::autoscaler
