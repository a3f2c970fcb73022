#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "kwok/cluster/cluster.h"
#include "kwok/fake_node.h"

/// Fake nodes that belong to no group.
namespace gpuscale::kwok {

struct LooseNodes {
  std::int64_t count = 1;
  std::string namePrefix = "gpuscale-node";
  kube::Node hardware;
  NodeStyle style;
};

/// Hardware from the words of a command line. Each of `others` is "NAME=N,NAME=N". Throws
/// InputError.
kube::Node parseHardware(const std::string& cpu, const std::string& memory,
                         const std::vector<std::string>& others, Warnings& warnings);

/// The nodes, named `<prefix>-<number>` with the lowest numbers that `taken` leaves.
std::vector<kube::NodePtr> makeLooseNodes(const LooseNodes& wanted,
                                          const std::set<std::string>& taken, Time now);

/// The first failure, if any, and the nodes that were made or deleted all the same.
using NodesDone = std::function<void(const Status&, const std::vector<kube::NodePtr>&)>;

void createLooseNodes(Clock& clock, Cluster& cluster, LooseNodes wanted, NodesDone done);

/// Deletes the named ones, or all if `names` is empty. If one of the names is not that of a loose
/// node, it fails with kInvalid and deletes none.
void deleteLooseNodes(Cluster& cluster, std::set<std::string> names, NodesDone done);

}  // namespace gpuscale::kwok
