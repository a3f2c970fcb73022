#pragma once

#include <memory>

#include "kwok/clock/real_clock.h"
#include "provider/provider.h"

namespace grpc {
class Service;
}  // namespace grpc

namespace gpuscale::provider {

/// cluster-autoscaler's externalgrpc CloudProvider service, over `provider`. Each call is answered
/// on the clock's loop, and is UNAVAILABLE while `isReady` is false. All three must outlive it.
std::shared_ptr<grpc::Service> makeCloudProviderService(kwok::RealClock& clock, Provider& provider,
                                                        const bool& isReady);

}  // namespace gpuscale::provider
