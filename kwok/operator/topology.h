#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "base/document/field.h"
#include "gpu/cards.h"
#include "kube/resources.h"

// fake-gpu-operator's description of the GPUs that nodes are to have.
namespace gpuscale::kwok {

inline constexpr std::int64_t kMaxCardsPerNode = 1024;
inline constexpr std::int64_t kMaxCardMemoryMib = std::int64_t{1} << 30U;

/// What a pool, a profile or a node's own ConfigMap says. It may leave any of it open.
struct NodeTopology {
  std::optional<std::string> product;
  std::optional<std::int64_t> memoryMib;
  std::optional<std::int64_t> count;
  std::optional<gpu::MigStrategy> migStrategy;
  std::optional<std::string> driverVersion;  ///< "550.163.01".
  std::optional<std::string> cudaVersion;    ///< "12.4".
  std::optional<kube::ResourceList> otherDevices;

  /// This, with what it leaves open taken from `base`. Another product does not inherit memory.
  [[nodiscard]] NodeTopology over(const NodeTopology& base) const;

  /// Whole cards. What is still open is that tool's default: 2 Tesla-K80, strategy mixed.
  [[nodiscard]] gpu::Cards cards() const;
};

/// As constructed, it is what holds where there is no ConfigMap.
struct Topology {
  std::string poolLabelKey = "run.ai/simulated-gpu-node-pool";
  std::map<std::string, NodeTopology, std::less<>> pools;
  std::optional<NodeTopology> autofill = NodeTopology();   ///< For a node that is in no pool.
  std::map<std::string, NodeTopology, std::less<>> nodes;  ///< The oldest format's overrides.
};

/// The document in the ConfigMap `gpu-profile-<name>`, if there is one.
using ProfileSource = std::function<std::optional<Document>(const std::string& name)>;

/// Reads any of the three formats: node-autofill, pools and profiles. Throws InputError, and warns
/// of each field that has no effect.
Topology decodeTopology(const Field& field, const ProfileSource& profiles);

/// The same for the ConfigMap of one node, in either spelling.
NodeTopology decodeNodeTopology(const Field& field, const std::string& nodeName);

}  // namespace gpuscale::kwok
