#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

/// The inputs of the packing benchmarks, as a user would write them.
namespace gpuscale::bench {

struct Workload {
  std::string groups;     ///< A YAML list of node groups.
  std::string manifests;  ///< YAML documents.
};

enum class Tie : std::uint8_t { kNone, kAntiAffinity, kSpread, kSpreadBesideTinyNode };

/// Pods of 50m and 100Mi, of which 20 fill a node.
Workload smallPods(std::int64_t count, Tie tie);

/// The tasks of an openb pod list, on nodes with 8 GPUs.
Workload trace(const std::filesystem::path& path);

Workload wholeCardClaims(std::int64_t count);

/// 500 claims for MIG instances of five sizes, on nodes with 8 A100s.
Workload migClaims();

/// How full nodes are cut into pods.
struct Cut {
  std::int64_t nodes = 0;
  std::int64_t patterns = 0;  ///< So many are cut at random, and the others as copies of those.
  std::int64_t mostPods = 0;  ///< Each gives from 2 to so many.
  bool isFine = false;        ///< Into millicores and MiB, rather than cores and GiB.
  std::uint64_t seed = 1;
};

/// Pods that fill exactly `cut.nodes` nodes, in cpu, memory and GPUs.
Workload cutNodes(const Cut& cut);

/// Pods of 1,000 shapes, and 100 groups with prices.
Workload manyShapes(std::int64_t pods);

}  // namespace gpuscale::bench
