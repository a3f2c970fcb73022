#pragma once

#include <functional>
#include <string>

#include "base/time.h"

namespace gpuscale::kwok {

/// Hears, on the loop, of each request to the API server that has ended. `method` is HTTP's, or
/// "WATCH". `status` is 0 if no whole answer came.
using CallObserver = std::function<void(const std::string& method, int status, Duration took)>;

}  // namespace gpuscale::kwok
