#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advisor/check/findings.h"
#include "autoscaler/settings.h"
#include "kube/manifests.h"
#include "kube/version.h"

namespace gpuscale::advisor {

struct CheckOptions {
  std::string autoscalerVersion = autoscaler::kLatestVersion;
  std::optional<kube::Version> kubeVersion;  ///< By default that of the autoscaler.
  std::vector<std::string> flags;            ///< cluster-autoscaler's.
};

/// What would go wrong if cluster-autoscaler scaled `groups` for `objects`, which are read as by
/// autoscaler::estimate and may be none. Throws InputError.
Findings check(const provider::NodeGroups& groups, kube::Manifests objects,
               const CheckOptions& options, Warnings& warnings);

}  // namespace gpuscale::advisor
