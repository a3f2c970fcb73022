#pragma once

#include <memory>

#include "provider/grpc/dispatcher.h"

namespace gpuscale::provider {

/// The service of proto/faults.proto. Both must outlive it.
std::shared_ptr<grpc::Service> makeFaultService(Dispatcher& dispatcher, const kwok::Clock& clock);

}  // namespace gpuscale::provider
