#pragma once

#include <functional>
#include <string_view>

#include "provider/instances/pool.h"

namespace gpuscale::autoscaler {

/// Resizes `pool` as if through the protocol's call `rpc`: the group's faults apply, and so does
/// cluster-autoscaler's deadline of 5 s for an answer that they hold back.
void callProvider(kwok::Clock& clock, provider::Pool& pool, std::string_view rpc,
                  const std::function<void(kwok::Done)>& resize, kwok::Done done);

}  // namespace gpuscale::autoscaler
