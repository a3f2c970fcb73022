#pragma once

#include <memory>

#include "provider/grpc/dispatcher.h"

namespace gpuscale::provider {

/// cluster-autoscaler's externalgrpc CloudProvider service. `dispatcher` must outlive it.
std::shared_ptr<grpc::Service> makeCloudProviderService(Dispatcher& dispatcher);

}  // namespace gpuscale::provider
