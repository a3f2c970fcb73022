#pragma once

#include <string>
#include <vector>

#include "base/document/value.h"
#include "test/support/autoscalers.h"

namespace gpuscale::test {

/// The short timers with which the live tests run either autoscaler, and then the scenario's own
/// flags.
std::vector<std::string> quickFlagsFor(const std::string& scenario);

/// Runs `gpuscale simulate --kubeconfig -o json`, and the real autoscaler with `flags` beside it.
Finished playAgainstAutoscaler(const ControlPlane& plane, const std::string& scenario,
                               const std::vector<std::string>& flags,
                               const std::vector<std::string>& moreArguments = {});

/// "a 3/0, b 1/1": the peak and the final size of each group of a result.
std::string sizesIn(const Value& result);

}  // namespace gpuscale::test
