#include "autoscaler/expander/request.h"

#include <map>
#include <string_view>
#include <tuple>
#include <unordered_map>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "kube/codec/protobuf.h"
#include "proto/expander.pb.h"

namespace gpuscale::autoscaler {
namespace {

/// Numbers the kinds of pods. A pod comes once for each option that places it, and is decoded once.
class WorkTable {
 public:
  /// `bytes` must outlive the table. Empty if they are not a Pod.
  std::optional<std::size_t> indexOf(const std::string& bytes) {
    if (const auto seen = byBytes_.find(bytes); seen != byBytes_.end()) return seen->second;
    const std::optional<kube::PodSpec> spec = kube::podResourcesFromProtobuf(bytes);
    if (!spec) return std::nullopt;
    estimator::Work pod{spec->priority.value_or(0), spec->totalRequests(), !spec->claims.empty()};
    for (const auto& [name, amount] : pod.requests) {
      if (amount < kube::Quantity()) return std::nullopt;
    }
    const auto [entry, isNew] =
        byContent_.try_emplace({pod.priority, pod.hasClaims, pod.requests}, work_.size());
    if (isNew) work_.push_back(std::move(pod));
    return byBytes_[bytes] = entry->second;
  }

  [[nodiscard]] std::size_t size() const { return work_.size(); }
  std::vector<estimator::Work> take() { return std::move(work_); }

 private:
  std::vector<estimator::Work> work_;
  std::unordered_map<std::string_view, std::size_t> byBytes_;
  std::map<std::tuple<std::int32_t, bool, kube::ResourceList>, std::size_t> byContent_;
};

provider::NodeGroup groupFromTemplate(const grpcplugin::BestOptionsRequest& request,
                                      const std::string& id) {
  const auto& nodes =
      request.node_bytes_map().empty() ? request.node_map() : request.node_bytes_map();
  const auto bytes = nodes.find(id);
  if (bytes == nodes.end()) return {.name = id};
  const kube::NodePtr node = kube::nodeFromProtobuf(bytes->second);
  if (!node) throw InputError(fmt::format("the template of {} is not a core/v1 Node", quote(id)));
  return {.name = id, .hardware = *node};
}

estimator::Bid bidOf(const provider::NodeGroups& groups, const provider::NodeGroup& group,
                     std::int64_t nodes) {
  return {group.name, kube::copyOf(group.hardware), nodes, group.pricePerHour,
          groups.cardsOf(group)};
}

}  // namespace

Tender decodeRequest(const grpcplugin::BestOptionsRequest& request,
                     const provider::NodeGroups& groups) {
  WorkTable table;
  std::vector<estimator::Bid> bids;
  for (const grpcplugin::Option& option : request.options()) {
    const std::string& id = option.node_group_id();
    if (option.node_count() < 0)
      throw InputError(fmt::format("the node count of {} is negative", quote(id)));
    const provider::NodeGroup* group = groups.find(id);
    estimator::Bid& bid = bids.emplace_back(
        group != nullptr ? bidOf(groups, *group, option.node_count())
                         : bidOf(groups, groupFromTemplate(request, id), option.node_count()));
    for (const std::string& pod : option.pod_bytes().empty() ? option.pod() : option.pod_bytes()) {
      const std::optional<std::size_t> index = table.indexOf(pod);
      if (!index) throw InputError(fmt::format("a pod of {} is not a core/v1 Pod", quote(id)));
      bid.pods.resize(table.size());
      ++bid.pods[*index];
    }
  }
  for (estimator::Bid& bid : bids) bid.pods.resize(table.size());
  return {table.take(), std::move(bids)};
}

}  // namespace gpuscale::autoscaler
