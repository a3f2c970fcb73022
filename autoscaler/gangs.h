#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "estimator/gang.h"
#include "kube/volcano.h"

namespace gpuscale::autoscaler {

/// A pod's place in a gang.
struct Role {
  kube::Key group;
  std::string task;

  auto operator<=>(const Role&) const = default;
};

/// Empty for a pod that names no PodGroup, or that kube-scheduler places, as that knows no gangs.
std::optional<Role> roleOf(const kube::Pod& pod);

/// A cluster's PodGroups and Volcano Jobs, and the members that have a node already.
class GangBook {
 public:
  /// Takes an event of any kind.
  void apply(const kube::ObjectPtr& before, const kube::ObjectPtr& after);
  /// For a PodGroup that Volcano is yet to make.
  void expect(const kube::Key& group, const kube::Quorum& quorum) {
    quorums_.try_emplace(group, quorum);
  }

  /// The Jobs whose pods Volcano does not make, as it waits for the cluster to have room.
  [[nodiscard]] std::vector<kube::VolcanoJobPtr> heldJobs() const;

  /// Pods that wait, in one role and of one demand.
  struct Members {
    Role role;
    std::size_t demand = 0;
    std::int64_t count = 0;
  };
  struct Muster {
    std::vector<estimator::Gang> gangs;
    std::map<kube::Key, std::size_t> places;  ///< Of the groups among `gangs`.
    /// The groups that can't start however many nodes there are, each with the reason.
    std::map<kube::Key, std::string> shortHanded;
  };
  /// A group that is unknown, or that needs no more members, is not a gang.
  [[nodiscard]] Muster muster(const std::vector<Members>& waiting) const;

 private:
  void count(const kube::ObjectPtr& pod, std::int64_t sign);
  [[nodiscard]] std::int64_t placedOf(const kube::Key& group) const;
  [[nodiscard]] std::string enlist(const kube::Quorum& quorum, const std::vector<Members>& members,
                                   estimator::Gang& gang) const;

  std::map<kube::Key, kube::Quorum> quorums_;
  std::map<kube::Key, kube::PodGroupPtr> groups_;
  std::map<kube::Key, kube::VolcanoJobPtr> jobs_;
  std::map<Role, std::int64_t> placed_;
};

}  // namespace gpuscale::autoscaler
