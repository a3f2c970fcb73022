#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "kube/node.h"
#include "kwok/cluster/cluster.h"
#include "kwok/operator/grant.h"

namespace gpuscale::kwok {

inline constexpr const char* kLedgerAnnotation = "gpuscale/gpu-operator";

/// All that the operator has set on one node, and what was there before. It is kept on the node, so
/// that any later daemon can take a grant back.
struct Ledger {
  /// An entry is empty where there was nothing.
  template <typename T>
  using Earlier = std::map<std::string, std::optional<T>, std::less<>>;

  Earlier<std::string> labels;
  Earlier<kube::Quantity> capacity;
  Earlier<kube::Quantity> allocatable;
  std::string migConfig;

  /// An empty one if the node has none. Throws InputError if it is damaged or of another version.
  static Ledger of(const kube::Node& node);

  /// `node` as it would be without the operator.
  [[nodiscard]] kube::Node undo(kube::Node node) const;
};

struct NodeWrite {
  std::shared_ptr<kube::Node> after;
  Cluster::Part part;
};

/// The next write that brings `node`, whose ledger this is, to have `grant` and no more. Empty once
/// it has.
///
/// Resources and the ledger can't be written together. So a resource enters the ledger before it is
/// set and leaves it after it is restored, and the daemon may die between any two writes. Labels
/// come last: who sees them finds the resources there.
std::optional<NodeWrite> nextWrite(const kube::Node& node, const Ledger& ledger,
                                   const Grant& grant);

}  // namespace gpuscale::kwok
