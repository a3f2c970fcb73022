#include "provider/instances/fleet.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "gpu/accelerators.h"
#include "kwok/broken_node.h"
#include "kwok/cluster/write_lanes.h"

namespace gpuscale::provider {
namespace {

using kwok::Done;
using kwok::Status;
using Code = Status::Code;
using Part = kwok::Cluster::Part;

bool isExtended(const kube::ResourceList::value_type& entry) {
  return kube::isExtendedResource(entry.first);
}

/// A copy of `node` with the resources of `hardware` that it lacks, or null if it lacks none.
std::shared_ptr<kube::Node> withGpus(const kube::Node& node, const kube::Node& hardware) {
  const auto isThere = [&](const auto& entry) { return node.capacity.contains(entry.first); };
  if (std::ranges::all_of(hardware.capacity, isThere)) return nullptr;
  auto equipped = kube::copyOf(node);
  equipped->capacity.insert(hardware.capacity.begin(), hardware.capacity.end());
  equipped->allocatable.insert(hardware.allocatable.begin(), hardware.allocatable.end());
  return equipped;
}

/// As a driver would publish them next, once the node's last card has failed.
std::shared_ptr<const gpu::NodeDevices> devicesLessACard(const PoolContext& context,
                                                         const kwok::NodeStyle& style) {
  std::vector<gpu::DevicePool> pools = context.group->pools;
  const auto cards = std::ranges::find_if(pools, [&](const gpu::DevicePool& pool) {
    return gpu::isAccelerator(pool.driver, context.groups->accelerators);
  });
  if (cards != pools.end()) gpu::removeLastCard(cards->content);
  return std::make_shared<const gpu::NodeDevices>(pools, style.kubeVersion, style.uuids, 2);
}

void include(std::set<std::int64_t>& numbers, std::int64_t number, bool isMember) {
  if (isMember) {
    numbers.insert(number);
  } else {
    numbers.erase(number);
  }
}

}  // namespace

Fleet::Fleet(const PoolContext& context, const RecordStore& store)
    : context_(&context),
      group_(context.group),
      store_(&store),
      instances_(*context.clock, "make or delete a node of " + group_->name,
                 std::bind_front(&Fleet::step, this), kwok::WriteLanes::kWidth) {}

void Fleet::onNode(std::int64_t number, kube::NodePtr node) {
  creating_.erase(number);
  rejections_.erase(number);
  if (node) {
    nodes_[number] = std::move(node);
  } else {
    nodes_.erase(number);
  }
  mark(number);
}

void Fleet::prepare(const kwok::NodeStyle& style, Done done) {
  style_ = style;
  template_ = group_->makeTemplate(style);
  prepareDevices(lifetime_.guard([this, done = std::move(done)](const Status& status) {
    if (status.code != Code::kInvalid) return done(status);
    defect_ = status.message;
    devices_ = nullptr;
    templateSlices_.clear();
    log::warning(defect_ + "; until gpuscale is restarted, the group gets no new node");
    done({});
  }));
}

void Fleet::prepareDevices(const Done& done) {
  if (group_->pools.empty()) return done({});
  try {
    devices_ = std::make_shared<const gpu::NodeDevices>(
        group_->makeDevices(style_.kubeVersion, style_.uuids));
  } catch (const InputError& error) {
    return done({Code::kInvalid, error.what()});
  }
  std::ranges::move(devices_->slicesFor(template_->meta.name), std::back_inserter(templateSlices_));
  context_->slices->tryOut(*devices_, [name = group_->name, done](const Status& status) {
    done({status.code, name + ": " + status.message});
  });
}

void Fleet::start() {
  isStarted_ = true;
  markAll();
}

void Fleet::mark(std::int64_t number) {
  if (!isStarted_) return;
  const bool isWanted = store_->record().instances.contains(number);
  include(absent_, number, isWanted && !nodes_.contains(number));
  include(unwanted_, number, !isWanted && nodes_.contains(number));
  instances_.mark(number);
}

void Fleet::markAll() {
  for (const std::int64_t number : std::exchange(absent_, {})) mark(number);
  for (const std::int64_t number : store_->record().instances.numbers()) mark(number);
  for (const auto& [number, node] : nodes_) mark(number);
}

void Fleet::onRequested(std::int64_t number) {
  if (context_->observer->onBoot) bootingSince_[number] = context_->clock->now();
}

std::string Fleet::rejectionOf(std::int64_t number) const {
  const auto found = rejections_.find(number);
  return found == rejections_.end() ? "" : found->second;
}

void Fleet::step(std::int64_t number, const Done& done) {
  const Done settled = kwok::ignoringNotFound(done);
  const auto found = nodes_.find(number);
  const kube::NodePtr node = found != nodes_.end() ? found->second : nullptr;
  const Record& record = store_->record();
  const std::optional<Record>& draft = store_->draft();
  const std::optional<FaultKind> fate = record.fateOf(number);
  const bool getsNoFurther =
      fate && (node || fate == FaultKind::kStockout || fate == FaultKind::kNeverRegister);
  const Time now = context_->clock->now();
  const Time nodeDue = record.requestedAt(number) + group_->boot.delay;
  const Time gpusDue = nodeDue + group_->boot.gpuDelay;

  if (!record.instances.contains(number)) {
    rejections_.erase(number);
    creating_.erase(number);
    bootingSince_.erase(number);
    if (node) return context_->cluster->remove(*node, kwok::Cluster::Grace::kNone, settled);
  } else if (getsNoFurther || (draft && !draft->instances.contains(number))) {
    // A fault holds it where it is, or it is being withdrawn and must not register meanwhile.
  } else if (const Time due = node ? gpusDue : nodeDue; now < due) {
    instances_.markAt(number, due);
  } else if (node) {
    return equip(number, node, settled);
  } else if (defect_.empty()) {
    return createNode(number, now >= gpusDue && !fate, done);
  } else {
    rejections_[number] = defect_;
  }
  done({});
}

void Fleet::createNode(std::int64_t number, bool hasGpus, const Done& done) {
  const Time now = context_->clock->now();
  const std::shared_ptr<kube::Node> node = group_->makeNode(number, style_, now);
  if (!hasGpus) {
    std::erase_if(node->capacity, isExtended);
    std::erase_if(node->allocatable, isExtended);
  }
  if (devices_)
    node->taints.push_back({.key = kwok::kDevicesPendingTaint, .effect = kube::kNoSchedule});
  if (store_->record().fateOf(number) == FaultKind::kNeverReady) kwok::makeNeverReady(*node, now);
  creating_.insert(number);
  const auto created = [this, number, done](const Status& status) {
    const auto holder = kube::as<kube::Node>(
        context_->cluster->cached(kube::Kind::kNode, {"", group_->nodeName(number)}));
    const bool nameIsTaken = holder && holder->providerId != group_->providerId(number);
    if (status.code == Code::kInvalid || status.code == Code::kDenied || nameIsTaken) {
      rejections_[number] = status.message;
      creating_.erase(number);
    }
    if (creating_.contains(number))
      instances_.markAt(number, context_->clock->now() + kwok::kWatchPatience);
    done(status);
  };
  context_->cluster->create(node, kwok::statusOnly(lifetime_.guard(created)));
}

void Fleet::equip(std::int64_t number, const kube::NodePtr& node, const Done& done) {
  if (node->meta.name != group_->nodeName(number)) return done({});  // It was adopted as it is.
  if (const auto equipped = withGpus(*node, group_->hardware))
    return context_->cluster->update(node, equipped, Part::kStatus, kwok::statusOnly(done));
  const bool hasFailedCard = context_->dice.anyHits(store_->record().faults, FaultKind::kGpuFailure,
                                                    number, context_->clock->now());
  if (showCardHealth(number, node, hasFailedCard, done)) return;
  if (devices_) {
    if (hasFailedCard && !devicesLessACard_)
      devicesLessACard_ = devicesLessACard(*context_, style_);
    context_->slices->publish(node->meta.name, hasFailedCard ? devicesLessACard_ : devices_);
  }
  if (!group_->pools.empty() && !context_->slices->isPublished(*node)) return done({});
  finishBoot(number);
  if (!node->hasTaint(kwok::kDevicesPendingTaint)) return done({});
  const auto started = kube::copyOf(*node);
  started->removeTaint(kwok::kDevicesPendingTaint);
  context_->cluster->update(node, started, Part::kMetadataAndSpec, kwok::statusOnly(done));
}

bool Fleet::showCardHealth(std::int64_t number, const kube::NodePtr& node, bool hasFailed,
                           const Done& done) {
  if (!hasFailed && !kwok::showsFailedCard(*node)) return false;
  const Time now = context_->clock->now();
  const kube::NodePtr sound = group_->makeNode(number, style_, now);
  const kwok::CardHealth health{
      sound.get(), std::max<std::int64_t>(context_->groups->cardsOf(*group_), 1), hasFailed};
  if (const auto edited = health.applyToStatus(*node, context_->groups->accelerators, now)) {
    const auto written = [this, node, hasFailed, card = health.cards - 1,
                          done](const Status& status) {
      if (status.ok() && hasFailed) {
        context_->report(FaultKind::kGpuFailure, 1,
                         fmt::format("GPU {} of {} has failed", card, node->meta.name), node);
      }
      done(status);
    };
    context_->cluster->update(node, edited, Part::kStatus,
                              kwok::statusOnly(lifetime_.guard(written)));
    return true;
  }
  const auto edited = health.applyToMetadata(*node);
  if (edited)
    context_->cluster->update(node, edited, Part::kMetadataAndSpec, kwok::statusOnly(done));
  return edited != nullptr;
}

void Fleet::finishBoot(std::int64_t number) {
  if (const auto boot = bootingSince_.extract(number))
    context_->observer->onBoot(group_->name, context_->clock->now() - boot.mapped());
}

}  // namespace gpuscale::provider
