#include "provider/instances/pool.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace gpuscale::provider {
namespace {

using kwok::Done;
using kwok::Status;
using Code = Status::Code;
using Numbers = std::vector<std::int64_t>;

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

}  // namespace

Pool::Pool(kwok::Clock& clock, kwok::Cluster& cluster, kwok::SlicePublisher* slices,
           const NodeGroup& group, const std::string& ns)
    : clock_(&clock),
      cluster_(&cluster),
      slices_(slices),
      group_(&group),
      store_(cluster, {ns, "gpuscale-" + group.name}, [this] { markAll(); }),
      instances_(clock, "make or delete a node of " + group.name,
                 std::bind_front(&Pool::step, this)) {}

void Pool::onNode(std::int64_t number, kube::NodePtr node) {
  creating_.erase(number);
  errors_.erase(number);
  if (node) {
    nodes_[number] = std::move(node);
  } else {
    nodes_.erase(number);
  }
  if (isOpen_) mark(number);
}

void Pool::open(const kwok::NodeStyle& style, Done done) {
  style_ = style;
  template_ = group_->makeTemplate(style);
  prepareDevices(lifetime_.guard([this, done = std::move(done)](const Status& status) {
    if (status.code == Code::kInvalid) {
      defect_ = status.message;
      devices_ = nullptr;
      templateSlices_.clear();
      log::warning(defect_ + "; until gpuscale is restarted, the group gets no new node");
    } else if (!status.ok()) {
      return done(status);
    }
    openRecord(done);
  }));
}

void Pool::prepareDevices(const Done& done) {
  if (group_->pools.empty()) return done({});
  try {
    devices_ = std::make_shared<const gpu::NodeDevices>(
        group_->makeDevices(style_.kubeVersion, style_.uuids));
  } catch (const InputError& error) {
    return done({Code::kInvalid, error.what()});
  }
  std::ranges::move(devices_->slicesFor(template_->meta.name), std::back_inserter(templateSlices_));
  slices_->tryOut(*devices_, [name = group_->name, done](const Status& status) {
    done({status.code, name + ": " + status.message});
  });
}

void Pool::openRecord(Done done) {
  Record initial;
  for (const auto& [number, node] : nodes_) {
    initial.instances.append(number);
    initial.nextNumber = number + 1;
  }
  addInstances(initial, group_->initialSize - initial.instances.size());
  store_.open(std::move(initial), [this, done = std::move(done)](const Status& status) {
    isOpen_ = status.ok();
    if (isOpen_) markAll();
    done(status);
  });
}

std::int64_t Pool::unregisteredCount() const {
  return targetSize() - (std::ssize(nodes_) - std::ssize(unwanted_));
}

std::vector<Instance> Pool::instances() const {
  using State = Instance::State;
  std::vector<Instance> all;
  for (const std::int64_t number : record().instances.numbers()) {
    const auto error = errors_.find(number);
    all.push_back({group_->providerId(number), hasNode(number) ? State::kRunning : State::kCreating,
                   error == errors_.end() ? "" : error->second});
  }
  for (const std::int64_t number : unwanted_) {
    all.push_back({group_->providerId(number), State::kDeleting});
  }
  return all;
}

void Pool::increase(std::int64_t delta, Done done) {
  const auto edit = [this, delta](Record& record, Numbers& touched) -> Status {
    if (delta <= 0)
      return {Code::kInvalid, fmt::format("expected a positive delta, got {}", delta)};
    if (!defect_.empty()) return {Code::kRefused, defect_};
    if (delta > group_->maxSize - record.instances.size()) {
      return {Code::kRefused,
              fmt::format("{} has {}; {} more would exceed its maxSize of {}", group_->name,
                          counted(record.instances.size(), "instance"), delta, group_->maxSize)};
    }
    const Time now = clock_->now();
    record.forgetRequestsBefore(now - group_->boot.delay - group_->boot.gpuDelay);
    record.requests[record.nextNumber] = now;
    touched = addInstances(record, delta);
    return {};
  };
  resize(edit, std::move(done));
}

void Pool::remove(const std::vector<std::string>& providerIds, Done done) {
  const auto edit = [this, providerIds](Record& record, Numbers& touched) -> Status {
    std::set<std::int64_t> doomed;
    for (const std::string& providerId : providerIds) {
      const std::optional<InstanceId> id = parseProviderId(providerId);
      if (!id || id->group != group_->name || id->number >= record.nextNumber) {
        return {Code::kInvalid,
                fmt::format("{} is not an instance of {}", quote(providerId), group_->name)};
      }
      if (record.instances.contains(id->number)) doomed.insert(id->number);
    }
    if (record.instances.size() - std::ssize(doomed) < group_->minSize &&
        std::ranges::any_of(doomed, [&](std::int64_t number) { return hasNode(number); })) {
      return {Code::kRefused,
              fmt::format("{} would fall below its minSize of {}", group_->name, group_->minSize)};
    }
    touched.assign(doomed.begin(), doomed.end());
    for (const std::int64_t number : touched) record.instances.erase(number);
    return {};
  };
  resize(edit, std::move(done));
}

void Pool::withdraw(std::int64_t count, Done done) {
  const auto edit = [this, count](Record& record, Numbers& touched) -> Status {
    if (count <= 0) return {Code::kInvalid, "expected a negative delta"};
    Numbers waiting = record.instances.numbers();
    std::erase_if(waiting, [&](std::int64_t number) {
      return hasNode(number) || creating_.contains(number);
    });
    if (count > std::ssize(waiting)) {
      return {Code::kRefused, fmt::format("can't withdraw {}: {} has {} without a node", count,
                                          group_->name, counted(std::ssize(waiting), "instance"))};
    }
    touched.assign(waiting.end() - count, waiting.end());
    for (const std::int64_t number : touched) record.instances.erase(number);
    return {};
  };
  resize(edit, std::move(done));
}

Numbers Pool::addInstances(Record& record, std::int64_t count) const {
  Numbers added;
  while (std::ssize(added) < count) {
    const std::int64_t number = record.nextNumber++;
    // Someone else's node may have the name.
    if (cluster_->cached(kube::Kind::kNode, {"", group_->nodeName(number)})) continue;
    record.instances.append(number);
    added.push_back(number);
  }
  return added;
}

void Pool::resize(Edit edit, Done done) {
  auto touched = std::make_shared<Numbers>();
  store_.edit([edit = std::move(edit), touched](Record& record) { return edit(record, *touched); },
              [this, touched, done = std::move(done)](const Status& status) {
                // After a failure too: an instance that was to go has been held back meanwhile.
                for (const std::int64_t number : *touched) mark(number);
                done(status);
              });
}

void Pool::mark(std::int64_t number) {
  if (hasNode(number) && !wants(number)) {
    unwanted_.insert(number);
  } else {
    unwanted_.erase(number);
  }
  instances_.mark(number);
}

void Pool::markAll() {
  for (const std::int64_t number : record().instances.numbers()) mark(number);
  for (const auto& [number, node] : nodes_) mark(number);
}

void Pool::step(std::int64_t number, const Done& done) {
  const Done settled = [done](const Status& status) { done(status.ignoringNotFound()); };
  const kube::NodePtr node = hasNode(number) ? nodes_[number] : nullptr;
  const std::optional<Record>& draft = store_.draft();
  const Time now = clock_->now();
  const Time nodeDue = record().requestedAt(number) + group_->boot.delay;
  const Time gpusDue = nodeDue + group_->boot.gpuDelay;

  if (!wants(number)) {
    errors_.erase(number);
    creating_.erase(number);
    if (node) return cluster_->remove(*node, kwok::Cluster::Grace::kNone, settled);
  } else if (draft && !draft->instances.contains(number)) {
    // It is being withdrawn, and must not register at the last moment.
  } else if (const Time due = node ? gpusDue : nodeDue; now < due) {
    instances_.markAt(number, due);
  } else if (node) {
    return equip(node, settled);
  } else if (defect_.empty()) {
    return createNode(number, now >= gpusDue, done);
  } else {
    errors_[number] = defect_;
  }
  done({});
}

void Pool::equip(const kube::NodePtr& node, const Done& done) {
  using Part = kwok::Cluster::Part;
  if (const auto equipped = withGpus(*node, group_->hardware)) {
    return cluster_->update(node, equipped, Part::kStatus, kwok::statusOnly(done));
  }
  if (devices_) slices_->publish(node->meta.name, devices_);
  const bool hasSlices = group_->pools.empty() || slices_->isPublished(*node);
  if (!hasSlices || !node->hasTaint(kwok::kDevicesPendingTaint)) return done({});
  const auto started = kube::copyOf(*node);
  started->removeTaint(kwok::kDevicesPendingTaint);
  cluster_->update(node, started, Part::kMetadataAndSpec, kwok::statusOnly(done));
}

void Pool::createNode(std::int64_t number, bool hasGpus, const Done& done) {
  const std::shared_ptr<kube::Node> node = group_->makeNode(number, style_, clock_->now());
  if (!hasGpus) {
    std::erase_if(node->capacity, isExtended);
    std::erase_if(node->allocatable, isExtended);
  }
  if (devices_)
    node->taints.push_back({.key = kwok::kDevicesPendingTaint, .effect = kube::kNoSchedule});
  creating_.insert(number);
  const auto created = [this, number, done](const Status& status) {
    const auto holder =
        kube::as<kube::Node>(cluster_->cached(kube::Kind::kNode, {"", group_->nodeName(number)}));
    const bool nameIsTaken = holder && holder->providerId != group_->providerId(number);
    if (status.code == Code::kInvalid || status.code == Code::kDenied || nameIsTaken) {
      errors_[number] = status.message;
      creating_.erase(number);
    }
    done(status);
  };
  cluster_->create(node, kwok::statusOnly(lifetime_.guard(created)));
}

}  // namespace gpuscale::provider
