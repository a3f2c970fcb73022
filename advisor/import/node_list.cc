#include "advisor/import/node_list.h"

#include <array>
#include <map>

#include <fmt/format.h>

#include "base/document/csv.h"
#include "base/text.h"
#include "gpu/device_plugin.h"
#include "gpu/products.h"
#include "kube/names.h"
#include "kwok/operator/topology.h"

namespace gpuscale::advisor {
namespace {

struct NodeSize {
  std::string model;
  std::int64_t cards = 0;
  std::int64_t cpuMilli = 0;
  std::int64_t memoryMib = 0;

  std::strong_ordering operator<=>(const NodeSize&) const = default;
};

NodeSize sizeIn(const CsvReader& row) {
  constexpr std::int64_t kMost = std::int64_t{1} << 40U;
  static_cast<void>(row.rowName("sn"));  // A row of totals would pass for a huge node.
  const bool hasNoGpu = row.cell("gpu").empty() && row.cell("model").empty();
  NodeSize size{.cards = hasNoGpu ? 0 : row.integer("gpu", kwok::kMaxCardsPerNode),
                .cpuMilli = row.integer("cpu_milli", kMost),
                .memoryMib = row.integer("memory_mib", kMost)};
  if (size.cpuMilli == 0) row.failExpecting("cpu_milli", "an amount above zero");
  if (size.memoryMib == 0) row.failExpecting("memory_mib", "an amount above zero");
  if (size.cards == 0) return size;
  const std::optional<gpu::Model> known = gpu::findModel(row.cell("model"));
  size.model = known ? known->name : row.cell("model");
  if (!kube::isLabelValue(gpu::toLabelValue(size.model)))
    row.failExpecting("model", kube::kLabelValueForm);
  return size;
}

/// The trace's name stays in the product's, since its tasks ask for cards by that.
gpu::Model modelNamed(const std::string& name, Proposal& group) {
  if (const std::optional<gpu::Model> known = gpu::findModel(name)) return *known;
  constexpr std::int64_t kGuessedGib = 16;
  std::optional<gpu::Model> model = gpu::matchProduct(name);
  if (!model) {
    // "V100M32" has 32 GiB.
    const std::size_t mark = name.rfind('M');
    const std::int64_t gib =
        mark == std::string::npos ? 0 : parseInteger(name.substr(mark + 1)).value_or(0);
    const bool isInName = gib > 0 && gib < 1000;
    if (!isInName)
      group.guess("gpu.memory",
                  fmt::format("{}Gi for a card that is not in the catalog", kGuessedGib));
    model = gpu::Model{.memoryMib = (isInName ? gib : kGuessedGib) * 1024};
  }
  if (name.empty()) group.guess("gpu.product", "the list names no model");
  model->product = name.empty() ? "GPU" : name;
  return *model;
}

Proposal proposalFor(const NodeSize& size, std::int64_t nodes) {
  Proposal group{.origin = counted(nodes, "node") + " of the trace", .maxSize = nodes};
  Machine& machine = group.machine;
  machine.offer(kube::kCpu, kube::Quantity::fromMilli(size.cpuMilli));
  machine.offer(kube::kMemory, mebibytes(size.memoryMib));
  if (size.cards == 0) return group;
  const gpu::Cards cards{modelNamed(size.model, group), size.cards};
  machine.labels = gpu::featureLabels(cards);
  for (const auto& [name, amount] : gpu::extendedResourcesOf(cards)) machine.offer(name, amount);
  return group;
}

}  // namespace

bool isNodeList(std::string_view text) {
  constexpr std::size_t kHeadBytes = 16384;
  constexpr auto kTelling = std::to_array<std::string_view>({"cpu_milli"});
  return CsvReader::hasHeader(text.substr(0, kHeadBytes), kTelling);
}

std::vector<Proposal> readNodeList(std::string_view text, const std::string& source,
                                   Warnings& warnings) {
  constexpr auto kColumns = std::to_array<std::string_view>({"cpu_milli", "memory_mib", "gpu"});
  std::map<NodeSize, std::int64_t> counts;
  CsvReader row(text, source, kColumns);
  for (const std::string& title : row.titles()) {
    const std::string column = CsvReader::columnName(title);
    if (column.empty() || column == "sn" || column == "model" ||
        std::ranges::count(kColumns, column) > 0)
      continue;
    warnings.add(row.location(printable(title)) + ": this column is not read");
  }
  while (row.next()) ++counts[sizeIn(row)];
  if (counts.empty()) warnings.add(source + ": lists no nodes");
  std::vector<Proposal> groups;
  groups.reserve(counts.size());
  for (const auto& [size, nodes] : counts) groups.push_back(proposalFor(size, nodes));
  return groups;
}

}  // namespace gpuscale::advisor
