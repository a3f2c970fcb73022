#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "advisor/check/check.h"
#include "autoscaler/offline/question.h"

namespace gpuscale::advisor {

// The autoscaler's flags that the checks read, and Settings does not model.
inline constexpr const char* kDraFlag = "enable-dynamic-resource-allocation";
inline constexpr const char* kForceDaemonSetsFlag = "force-ds";
inline constexpr const char* kGatesFlag = "feature-gates";

/// All that is checked: groups, a cluster with its workloads, and an autoscaler.
struct Setup {
  /// `file` must outlive it. Throws InputError.
  Setup(const provider::NodeGroups& file, kube::Manifests manifests, const CheckOptions& given,
        Warnings& warnings);

  const provider::NodeGroups* groups;
  CheckOptions options;
  autoscaler::Settings settings;
  kube::Version autoscalerVersion;
  kube::Version kubeVersion;
  kube::Manifests objects;
  autoscaler::ClusterState state;
  autoscaler::Question question;  ///< It has an offer for each group, in their order.

  [[nodiscard]] const std::vector<estimator::Offer>& offers() const {
    return question.errand.offers;
  }

  /// Each value that the flag is given, in order: "true" where it stands alone.
  [[nodiscard]] std::vector<std::string> valuesOfFlag(std::string_view name) const;
  [[nodiscard]] bool isFlagOn(std::string_view name, bool byDefault) const;

  /// The subjects of the workloads that have pods of each demand.
  [[nodiscard]] std::vector<std::vector<std::string>> subjectsByDemand() const;
};

/// How findings name what they are about.
std::string subjectOf(const provider::NodeGroup& group);
std::string subjectOf(const kube::ObjectId& id);

/// True if any of its pools has devices that are cut from shared counters.
bool hasCounters(const provider::NodeGroup& group);

}  // namespace gpuscale::advisor
