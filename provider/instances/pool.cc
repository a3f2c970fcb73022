#include "provider/instances/pool.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"

namespace gpuscale::provider {

using kwok::Done;
using kwok::Status;

Pool::Pool(PoolContext context, const std::string& ns)
    : context_(std::move(context)),
      store_(*context_.clock, *context_.cluster, {ns, recordNameOf(group())}, context_.isDurable,
             [this] { injector_.refresh(); }),
      fleet_(context_, store_),
      injector_(context_, store_, fleet_) {}

void Pool::onNode(std::int64_t number, kube::NodePtr node) {
  const bool isNew = node && !hasNode(number);
  fleet_.onNode(number, std::move(node));
  if (isNew) injector_.onRegistered(number);
}

void Pool::open(const kwok::NodeStyle& style, Done done) {
  fleet_.prepare(style, [this, done = std::move(done)](const Status& status) {
    if (!status.ok()) return done(status);
    openRecord(done);
  });
}

void Pool::openRecord(Done done) {
  Record initial;
  for (const auto& [number, node] : fleet_.nodes()) {
    initial.instances.append(number);
    initial.nextNumber = number + 1;
  }
  addInstances(initial, group().initialSize - initial.instances.size());
  const auto armFaults = [this](Record& record) {
    arm(record.faults, group().faults, context_.clock->now());
  };
  store_.open(std::move(initial), armFaults, [this, done = std::move(done)](const Status& status) {
    if (status.ok()) {
      fleet_.start();
      if (!record().faults.empty()) injector_.refresh();
    }
    done(status);
  });
}

bool Pool::isEmpty() const {
  return targetSize() == 0 && nodeCount() == 0 && fleet_.creating().empty() && !store_.draft();
}

std::string Pool::errorOf(std::int64_t number) const {
  if (record().fateOf(number) != FaultKind::kStockout) return fleet_.rejectionOf(number);
  return "the cloud is out of stock";
}

std::vector<Instance> Pool::instances() const {
  using State = Instance::State;
  std::vector<Instance> all;
  for (const std::int64_t number : record().instances.numbers()) {
    all.push_back({group().providerId(number), hasNode(number) ? State::kRunning : State::kCreating,
                   errorOf(number), record().fateOf(number) == FaultKind::kStockout});
  }
  for (const std::int64_t number : fleet_.unwanted())
    all.push_back({group().providerId(number), State::kDeleting});
  return all;
}

void Pool::increase(std::int64_t delta, Done done) {
  const auto edit = [this, delta, quota = injector_.drawQuota()](Record& record,
                                                                 Numbers& touched) -> Status {
    if (delta <= 0)
      return {Status::Code::kInvalid, fmt::format("expected a positive delta, got {}", delta)};
    if (!fleet_.defect().empty()) return {Status::Code::kRefused, fleet_.defect()};
    const std::int64_t size = record.instances.size();
    const auto exceeds = [&](const char* limit, std::int64_t most) {
      return fmt::format("{} has {}; {} more would exceed its {} of {}", group().name,
                         counted(size, "instance"), delta, limit, most);
    };
    if (delta > group().maxSize - size)
      return {Status::Code::kRefused, exceeds("maxSize", group().maxSize)};
    if (delta > quota - size) return {Status::Code::kExhausted, exceeds("quota", quota)};
    const Time now = context_.clock->now();
    record.forgetRequestsBefore(now - group().boot.delay - group().boot.gpuDelay);
    record.requests[record.nextNumber] = now;
    touched = addInstances(record, delta);
    injector_.drawFates(record, touched);
    return {};
  };
  resize(edit, [this, done = std::move(done)](const Status& status, const Numbers& added) {
    if (status.code == Status::Code::kExhausted)
      injector_.report(FaultKind::kQuota, 1, status.message);
    if (status.ok()) {
      for (const std::int64_t number : added) fleet_.onRequested(number);
      injector_.reportFates(added);
    }
    done(status);
  });
}

void Pool::remove(const std::vector<std::string>& providerIds, Done done) {
  const auto edit = [this, providerIds](Record& record, Numbers& touched) -> Status {
    std::set<std::int64_t> doomed;
    for (const std::string& providerId : providerIds) {
      const std::optional<InstanceId> id = parseProviderId(providerId);
      if (!id || id->group != group().name || id->number >= record.nextNumber) {
        return {Status::Code::kInvalid,
                fmt::format("{} is not an instance of {}", quote(providerId), group().name)};
      }
      if (record.instances.contains(id->number)) doomed.insert(id->number);
    }
    if (record.instances.size() - std::ssize(doomed) < group().minSize &&
        std::ranges::any_of(doomed, [&](std::int64_t number) { return hasNode(number); })) {
      return {Status::Code::kRefused,
              fmt::format("{} would fall below its minSize of {}", group().name, group().minSize)};
    }
    touched.assign(doomed.begin(), doomed.end());
    for (const std::int64_t number : touched) record.erase(number);
    return {};
  };
  resize(edit, [done = std::move(done)](const Status& status, const Numbers&) { done(status); });
}

void Pool::withdraw(std::int64_t count, Done done) {
  const auto edit = [this, count](Record& record, Numbers& touched) -> Status {
    if (count <= 0) return {Status::Code::kInvalid, "expected a negative delta"};
    Numbers waiting = record.instances.numbers();
    std::erase_if(waiting, [&](std::int64_t number) {
      return hasNode(number) || fleet_.creating().contains(number);
    });
    if (count > std::ssize(waiting)) {
      return {Status::Code::kRefused,
              fmt::format("can't withdraw {}: {} has {} without a node", count, group().name,
                          counted(std::ssize(waiting), "instance"))};
    }
    touched.assign(waiting.end() - count, waiting.end());
    for (const std::int64_t number : touched) record.erase(number);
    return {};
  };
  resize(edit, [done = std::move(done)](const Status& status, const Numbers&) { done(status); });
}

Pool::Numbers Pool::addInstances(Record& record, std::int64_t count) const {
  Numbers added;
  while (std::ssize(added) < count) {
    const std::int64_t number = record.nextNumber++;
    // Someone else's node may have the name.
    if (context_.cluster->cached(kube::Kind::kNode, {"", group().nodeName(number)})) continue;
    record.instances.append(number);
    added.push_back(number);
  }
  return added;
}

void Pool::resize(Edit edit, Edited done) {
  auto touched = std::make_shared<Numbers>();
  store_.edit([edit = std::move(edit), touched](Record& record) { return edit(record, *touched); },
              [this, touched, done = std::move(done)](const Status& status) {
                // After a failure too: an instance that was to go has been held back meanwhile.
                for (const std::int64_t number : *touched) fleet_.mark(number);
                done(status, *touched);
              });
}

}  // namespace gpuscale::provider
