#include "kwok/metrics/plugin_units.h"

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <utility>

#include "base/integers.h"
#include "base/text.h"
#include "gpu/accelerators.h"
#include "gpu/device_plugin.h"
#include "gpu/mig_config.h"
#include "gpu/products.h"

namespace gpuscale::kwok {
namespace {

/// A node may claim any amount, and each unit costs memory in every scrape.
constexpr std::int64_t kMaxUnits = 8192;
constexpr std::string_view kMigInfix = "-MIG-";

/// One extended resource.
struct Offer {
  std::string resource;
  std::string profile;     // Empty for whole cards.
  std::int64_t count = 0;  // Without the replicas.
  std::int64_t replicas = 1;
  std::int64_t memoryMib = 0;  // 0 if no label says.
};

std::int64_t numberIn(const kube::StringMap& labels, const std::string& key) {
  return std::clamp<std::int64_t>(parseInteger(labels.get(key)).value_or(0), 0, INT32_MAX);
}

std::string_view withoutSuffix(std::string_view text, std::string_view suffix) {
  return text.ends_with(suffix) ? text.substr(0, text.size() - suffix.size()) : text;
}

/// `product` is the label's value, which names the profile under the strategy single.
std::string profileOf(std::string_view resource, std::string_view product) {
  std::string_view name;
  if (resource.starts_with(gpu::kMigResourcePrefix)) {
    name = resource.substr(std::string_view(gpu::kMigResourcePrefix).size());
  } else if (const auto at = product.find(kMigInfix);
             at != std::string_view::npos && resource == kube::kNvidiaGpu) {
    name = product.substr(at + kMigInfix.size());
  }
  return std::string(withoutSuffix(name, ".me")) + (name.ends_with(".me") ? "+me" : "");
}

/// Whole cards first, and then the largest instances, which are the hardest to place.
std::vector<Offer> offersOf(const kube::StringMap& labels, const kube::ResourceList& offered,
                            std::string_view product) {
  std::vector<Offer> offers;
  for (const auto& [resource, amount] : offered) {
    const std::string name(withoutSuffix(resource, ".shared"));
    if (gpu::cardShareOf(name, {}, {}) <= 0) continue;
    const auto replicas =
        std::clamp<std::int64_t>(numberIn(labels, name + ".replicas"), 1, kMaxUnits);
    const auto total = std::clamp<std::int64_t>(amount.value(), 0, kMaxUnits * replicas);
    offers.push_back({resource, profileOf(name, product), divideUp(total, replicas), replicas,
                      numberIn(labels, name + ".memory")});
  }
  std::ranges::stable_sort(offers, std::greater(), [](const Offer& offer) {
    return std::pair(offer.profile.empty(), computeSlicesOf(offer.profile));
  });
  return offers;
}

/// For a node with no labels: the catalog's first model that could make these offers.
gpu::Model guessModel(const std::vector<Offer>& offers) {
  for (const gpu::Model& model : gpu::catalog()) {
    const auto canMake = [&](const Offer& offer) {
      if (!offer.profile.empty()) {
        return gpu::findMigProfile(gpu::migProfilesOf(model.name), offer.profile) != nullptr;
      }
      return offer.resource == gpu::resourceName(model.vendor);
    };
    if (std::ranges::all_of(offers, canMake)) return model;
  }
  return gpu::catalog().front();
}

gpu::Model modelOf(std::string_view product, const std::vector<Offer>& offers) {
  const std::string_view name = product.substr(0, product.find(kMigInfix));
  if (name.empty()) return guessModel(offers);
  gpu::Model model = gpu::matchProduct(name, offers.front().memoryMib).value_or(gpu::Model());
  // Only the catalog knows which of a label's dashes were spaces.
  if (gpu::toLabelValue(model.product) != name) model.product = name;
  return model;
}

/// The fewest cards that these instances could be on.
std::int64_t cardsNeededFor(const std::vector<Offer>& offers, const gpu::Model& model) {
  const std::span<const gpu::MigProfile> profiles = gpu::migProfilesOf(model.name);
  std::int64_t slices = 0;
  std::int64_t cards = 0;
  for (const Offer& offer : offers) {
    if (offer.profile.empty()) continue;
    const gpu::MigProfile* profile = gpu::findMigProfile(profiles, offer.profile);
    const int each = computeSlicesOf(offer.profile);
    const int most = profile != nullptr ? gpu::maxInstancesOf(*profile, profiles) : 7 / each;
    slices += offer.count * each;
    cards = std::max(cards, divideUp<std::int64_t>(offer.count, most));
  }
  const std::int64_t perCard = profiles.empty() ? 7 : profiles.back().computeSlices();
  return std::max(cards, divideUp(slices, perCard));
}

std::int64_t memoryOf(const Offer& offer, const gpu::Model& model) {
  if (offer.memoryMib > 0) return offer.memoryMib;
  const auto* profile = gpu::findMigProfile(gpu::migProfilesOf(model.name), offer.profile);
  return profile != nullptr ? profile->memoryMib : model.memoryMib;
}

/// Deals instances to the cards from `first` on, each to the emptiest, which makes cards alike if
/// they can be.
class MigCards {
 public:
  MigCards(std::int64_t first, std::int64_t count) : first_(first), slicesTaken_(count) {}

  void place(Unit& instance) {
    const auto emptiest = std::ranges::min_element(slicesTaken_);
    *emptiest += computeSlicesOf(instance.profile);
    instance.card = first_ + (emptiest - slicesTaken_.begin());
    instance.instanceId = InstanceNumbering::of(instance.profile).first;
    while (!ids_.emplace(instance.card, instance.instanceId).second) ++instance.instanceId;
  }

  /// Those that are in MIG mode and have no instance.
  [[nodiscard]] std::vector<std::int64_t> uncut() const {
    std::vector<std::int64_t> cards;
    for (std::int64_t i = 0; i < std::ssize(slicesTaken_); ++i) {
      if (slicesTaken_[i] == 0) cards.push_back(first_ + i);
    }
    return cards;
  }

 private:
  std::int64_t first_;
  std::vector<int> slicesTaken_;
  std::set<std::pair<std::int64_t, std::int64_t>> ids_;
};

}  // namespace

std::vector<Unit> pluginUnitsOf(const kube::Node& node, const kube::ResourceList& offered,
                                const gpu::Cards* known) {
  const kube::StringMap& labels = node.meta.labels;
  const std::string_view product = withoutSuffix(labels.get(gpu::kProductLabel), "-SHARED");
  const std::vector<Offer> offers = offersOf(labels, offered, product);
  if (offers.empty()) return {};
  const gpu::Model model = known != nullptr ? known->model : modelOf(product, offers);

  std::int64_t whole = 0;
  for (const Offer& offer : offers) whole += offer.profile.empty() ? offer.count : 0;
  std::int64_t cards = known != nullptr ? known->count : 0;
  if (known == nullptr && labels.get("nvidia.com/mig.strategy") == "mixed") {
    cards = std::min(numberIn(labels, "nvidia.com/gpu.count"), kMaxUnits);
  }
  MigCards migCards(whole, std::max(cards - whole, cardsNeededFor(offers, model)));

  std::vector<Unit> units;
  std::int64_t nextCard = 0;
  for (const Offer& offer : offers) {
    for (std::int64_t i = 0; i < offer.count; ++i) {
      Unit& unit = units.emplace_back(Unit{.profile = offer.profile,
                                           .memoryMib = memoryOf(offer, model),
                                           .resource = offer.resource,
                                           .replicas = offer.replicas});
      if (offer.profile.empty()) {
        unit.card = nextCard++;
      } else {
        migCards.place(unit);
      }
    }
  }
  const Offer idle{.memoryMib = numberIn(labels, "nvidia.com/gpu.memory")};
  for (const std::int64_t card : migCards.uncut()) {
    units.push_back({.card = card, .memoryMib = memoryOf(idle, model)});
  }

  std::string driver(labels.get("nvidia.com/cuda.driver-version.full"));
  if (driver.empty() && model.vendor == gpu::Vendor::kNvidia) driver = driverFor(model).toString();
  for (Unit& unit : units) {
    unit.uuid = gpu::cardUuid(node.meta.name, unit.card);
    unit.busId = gpu::pciBusId(unit.card);
    unit.product = model.product;
    unit.driverVersion = driver;
  }
  return units;
}

}  // namespace gpuscale::kwok
