#include "provider/primer.h"

#include <algorithm>

#include <fmt/format.h>

namespace gpuscale::provider {
namespace {

using namespace std::chrono_literals;
using kube::Kind;

// The autoscaler acknowledges nothing, so these two are margins.
constexpr Duration kTimeToReachItsWatch = 1s;
constexpr int kLoopsShown = 3;

/// Groups are shown together, so that the first scale-up has all to choose from. One that is this
/// late holds the others back no longer.
constexpr Duration kPatience = 30s;
/// A caller that is silent for this long is gone, or was no autoscaler.
constexpr Duration kSilence = 10min;

/// No instance can have this name, as those end in a number.
std::string primerName(const Pool& pool) {
  return pool.group().name + "-primer";
}

std::string primerId(const Pool& pool) {
  return fmt::format("{}{}/{}", kwok::kProviderIdScheme, pool.group().name, primerName(pool));
}

std::shared_ptr<kube::Node> makePrimer(const Pool& pool, Time now) {
  auto node = kwok::makeFakeNode(pool.group().hardware, primerName(pool), primerId(pool),
                                 pool.style(), now);
  // Only a node that has been Ready for over a minute will do as a template.
  node->conditions.clear();
  node->markHealthy(now - 1h);
  for (kube::Condition& condition : node->conditions) condition.lastHeartbeat = now;
  node->taints.push_back({.key = kPrimingTaint, .effect = kube::kNoSchedule});
  node->meta.annotations.set("cluster-autoscaler.kubernetes.io/scale-down-disabled", "true");
  return node;
}

}  // namespace

bool isPrimer(const kube::Node& node) {
  return kwok::isFake(node) && node.hasTaint(kPrimingTaint);
}

Primer::Primer(kwok::Clock& clock, kwok::Cluster& cluster, kwok::SlicePublisher& slices)
    : clock_(&clock),
      cluster_(&cluster),
      slices_(&slices),
      sweep_(clock, [this] { forgetTheSilent(); }),
      nodes_(clock, "make or delete a priming node", std::bind_front(&Primer::step, this)) {
  kwok::watch<kube::Node>(cluster, Kind::kNode, lifetime_, std::bind_front(&Primer::onNode, this));
}

void Primer::start(std::vector<const Pool*> pools) {
  isStarted_ = true;
  pools_ = std::move(pools);
  for (const std::string& name : existing_) nodes_.mark(name);
}

void Primer::onRefresh(const std::string& caller) {
  if (pools_.empty()) return;
  const Time now = clock_->now();
  const auto [entry, isNew] =
      callers_.try_emplace(caller, Caller{now, now, {pools_.begin(), pools_.end()}});
  entry->second.lastHeard = now;
  sweep_.runBy(now + kSilence);
  if (entry->second.unprimed.empty()) return;
  advance(entry->second, now);
  markAll();
}

bool Primer::shows(const std::string& caller, const Pool& pool) const {
  const auto found = callers_.find(caller);
  return found != callers_.end() && found->second.shown.contains(&pool);
}

const Pool* Primer::shownOwnerOf(const std::string& caller, std::string_view providerId) const {
  const auto found = callers_.find(caller);
  if (found == callers_.end()) return nullptr;
  for (const auto& [pool, loopsLeft] : found->second.shown) {
    if (primerId(*pool) == providerId) return pool;
  }
  return nullptr;
}

bool Primer::isIdle() const {
  return existing_.empty() &&
         std::ranges::none_of(pools_, std::bind_front(&Primer::isNeeded, this));
}

void Primer::onPublished(const kube::Node& node) {
  if (existing_.contains(node.meta.name)) nodes_.mark(node.meta.name);
}

void Primer::onNode(const kube::NodePtr& before, const kube::NodePtr& after) {
  const bool isOne = after && isPrimer(*after);
  if (!isOne && !(before && isPrimer(*before))) return;
  const std::string& name = (after ? after : before)->meta.name;
  if (isOne) {
    existing_.insert(name);
  } else {
    existing_.erase(name);
  }
  if (isStarted_) nodes_.mark(name);
}

void Primer::advance(Caller& caller, Time now) {
  const auto canBeShown = [&](const Pool* pool) {
    const auto since = completeSince_.find(pool);
    return since != completeSince_.end() && since->second + kTimeToReachItsWatch <= now;
  };
  // A node that has lost a slice, or is gone, is shown again once it is mended.
  std::erase_if(caller.shown, [&](const auto& entry) { return !canBeShown(entry.first); });
  for (auto& [pool, loopsLeft] : caller.shown) {
    if (--loopsLeft > 0) continue;
    caller.unprimed.erase(pool);
    log::info(pool->group().name + ": cluster-autoscaler has been shown its devices");
  }
  std::erase_if(caller.shown, [](const auto& entry) { return entry.second == 0; });

  if (now < caller.firstHeard + kPatience && !std::ranges::all_of(caller.unprimed, canBeShown))
    return;
  for (const Pool* pool : caller.unprimed) {
    if (canBeShown(pool)) caller.shown.try_emplace(pool, kLoopsShown);
  }
}

void Primer::forgetTheSilent() {
  const Time now = clock_->now();
  std::erase_if(callers_,
                [&](const auto& entry) { return entry.second.lastHeard + kSilence <= now; });
  for (const auto& [name, caller] : callers_) sweep_.runBy(caller.lastHeard + kSilence);
  markAll();
}

const Pool* Primer::poolOf(const std::string& nodeName) const {
  const auto found =
      std::ranges::find(pools_, nodeName, [](const Pool* pool) { return primerName(*pool); });
  return found == pools_.end() ? nullptr : *found;
}

bool Primer::isNeeded(const Pool* pool) const {
  return std::ranges::any_of(
      callers_, [&](const auto& entry) { return entry.second.unprimed.contains(pool); });
}

void Primer::markAll() {
  for (const Pool* pool : pools_) nodes_.mark(primerName(*pool));
}

void Primer::step(const std::string& nodeName, const kwok::Done& done) {
  const Pool* pool = poolOf(nodeName);
  auto node = kube::as<kube::Node>(cluster_->cached(Kind::kNode, {"", nodeName}));
  if (node && !isPrimer(*node)) node = nullptr;
  const bool isWanted = isNeeded(pool);
  if (node && isWanted) slices_->publish(nodeName, pool->devices());
  if (node && isWanted && node->isReady() && !node->hasTaint(kube::kNotReadyTaint) &&
      slices_->isPublished(*node)) {
    completeSince_.try_emplace(pool, clock_->now());
  } else {
    completeSince_.erase(pool);
  }

  if (isWanted && !node) {
    cluster_->create(makePrimer(*pool, clock_->now()), kwok::statusOnly(done));
  } else if (!isWanted && node) {
    cluster_->remove(*node, kwok::Cluster::Grace::kNone, kwok::ignoringNotFound(done));
  } else {
    done({});
  }
}

}  // namespace gpuscale::provider
