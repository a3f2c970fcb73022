#include "kwok/operator/gpu_operator.h"

#include <algorithm>
#include <functional>
#include <utility>

#include <fmt/format.h>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

namespace gpuscale::kwok {
namespace {

using kube::Kind;

/// How nodes opted in before there were pools.
bool hasOldLabels(const kube::Node& node) {
  return node.meta.labels.get("nvidia.com/gpu.deploy.device-plugin") == "true" &&
         node.meta.labels.get("nvidia.com/gpu.deploy.dcgm-exporter") == "true";
}

/// Also true while its device plugin is yet to start. What fake-gpu-operator left does not count.
bool hasOwnGpus(const kube::Node& node) {
  if (node.meta.labels.get(kFakeGpuLabel) == "true") return false;
  return node.meta.labels.get("nvidia.com/gpu.present") == "true" ||
         std::ranges::any_of(node.capacity, [](const auto& entry) {
           return isNvidiaResource(entry.first) && !entry.second.isZero();
         });
}

std::optional<NodeTopology> shapeOfPool(const Topology& topology, const std::string& name) {
  const auto pool = topology.pools.find(name);
  return pool == topology.pools.end() ? topology.autofill : pool->second;
}

std::string describeChange(const kube::Node& before, const kube::Node& after) {
  kube::ResourceList all = before.capacity;
  all.insert(after.capacity.begin(), after.capacity.end());
  std::vector<std::string> changes;
  for (const auto& [name, ignored] : all) {
    const kube::Quantity now = kube::quantityOf(after.capacity, name);
    if (now != kube::quantityOf(before.capacity, name)) {
      changes.push_back(fmt::format("{}={}", name, now.toString()));
    }
  }
  return fmt::format("{}", fmt::join(changes, ", "));
}

}  // namespace

GpuOperator::GpuOperator(Clock& clock, Cluster& cluster, std::string ns, Warnings::Sink warn)
    : cluster_(&cluster),
      warn_(std::move(warn)),
      source_(cluster, std::move(ns), warn_),
      writes_(clock, "change a node's fake GPUs", std::bind_front(&GpuOperator::step, this)) {
  watch<kube::Node>(cluster, Kind::kNode, lifetime_, std::bind_front(&GpuOperator::onNode, this));
  cluster.watch(Kind::kConfigMap,
                lifetime_.guard(std::bind_front(&GpuOperator::onConfigMap, this)));
}

void GpuOperator::start() {
  isStarted_ = true;
  reload();
}

void GpuOperator::onNode(const kube::NodePtr& before, const kube::NodePtr& after) {
  if (after) {
    nodes_.try_emplace(after->meta.name);
    writes_.mark(after->meta.name);
  } else {
    nodes_.erase(before->meta.name);
    source_.forget(before->meta.name);
  }
}

void GpuOperator::onConfigMap(const kube::ObjectPtr& before, const kube::ObjectPtr& after) {
  if (!isStarted_) return;
  const kube::Key key = (after ? after : before)->key();
  if (source_.isShared(key)) reload();
  for (const std::string& name : source_.nodesOf(key)) writes_.mark(name);
}

void GpuOperator::reload() {
  source_.reload();
  for (const auto& [name, notes] : nodes_) writes_.mark(name);
}

void GpuOperator::step(const std::string& name, const Done& done) {
  const auto node = kube::as<kube::Node>(cluster_->cached(Kind::kNode, {"", name}));
  const auto known = nodes_.find(name);
  const std::optional<Topology>& topology = source_.topology();
  if (!node || known == nodes_.end() || !topology) return done({});

  Notes notes;
  const std::optional<NodeWrite> write = plan(*node, *topology, notes);
  for (const std::string& note : notes) {
    if (std::ranges::count(known->second, note) == 0) warn_(fmt::format("node {}: {}", name, note));
  }
  known->second = std::move(notes);
  if (!write) return done({});
  // The write's watch event brings the next step.
  cluster_->update(node, write->after, write->part,
                   [name, done, change = describeChange(*node, *write->after)](
                       const Status& status, const kube::ObjectPtr&) {
                     if (status.ok() && !change.empty()) {
                       log::info(fmt::format("node {} now has {}", name, change));
                     }
                     done(status.ignoringNotFound());
                   });
}

std::optional<NodeWrite> GpuOperator::plan(const kube::Node& node, const Topology& topology,
                                           Notes& notes) {
  const bool optsIn = node.meta.labels.contains(topology.poolLabelKey) || hasOldLabels(node);
  if (!optsIn && !node.meta.annotations.contains(kLedgerAnnotation)) return std::nullopt;
  try {
    const Ledger ledger = Ledger::of(node);
    const std::optional<Grant> grant = decide(ledger.undo(node), topology, ledger.migConfig, notes);
    return grant ? nextWrite(node, ledger, *grant) : std::nullopt;
  } catch (const InputError& error) {
    notes.push_back(fmt::format("left as it is: {}", error.what()));
    return std::nullopt;
  }
}

std::optional<Grant> GpuOperator::decide(const kube::Node& original, const Topology& topology,
                                         const std::string& lastMigConfig, Notes& notes) {
  const std::string* label = original.meta.labels.find(topology.poolLabelKey);
  if (label == nullptr && !hasOldLabels(original)) return Grant();
  // NVIDIA's own operator puts the old labels on every node that has real GPUs.
  if (label == nullptr && hasOwnGpus(original)) {
    notes.push_back(fmt::format("it has GPUs of its own, and keeps them unless it is labelled {}",
                                topology.poolLabelKey));
    return Grant();
  }
  std::optional<NodeTopology> own = source_.overrideOf(original.meta.name);
  if (!own) return std::nullopt;
  if (const auto listed = topology.nodes.find(original.meta.name); listed != topology.nodes.end()) {
    own = own->over(listed->second);
  }
  const std::string poolName = label != nullptr ? *label : "default";
  const std::optional<NodeTopology> pool = shapeOfPool(topology, poolName);
  if (!pool && !own->count) {
    notes.push_back(fmt::format("it gets no GPUs: the topology has no pool {}", quote(poolName)));
    return Grant();
  }
  Grant grant = grantFor(original, own->over(pool.value_or(NodeTopology())), lastMigConfig, notes);
  if (hasOwnGpus(original) && !grant.labels.empty()) {
    notes.push_back(fmt::format("its own GPUs are replaced by fake ones until the label {} goes",
                                topology.poolLabelKey));
  }
  return grant;
}

}  // namespace gpuscale::kwok
