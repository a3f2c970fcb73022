#include "gpu/volcano.h"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "base/text.h"
#include "gpu/cards.h"

namespace gpuscale::gpu {
namespace {

constexpr const char* kIndexAnnotation = "volcano.sh/gpu-index";
constexpr const char* kVgpuIdsAnnotation = "volcano.sh/vgpu-ids-new";
constexpr std::int64_t kMaxCards = 1024;
constexpr std::int64_t kMaxAmount = std::int64_t{1} << 50U;  // Keeps sums and percentages in range.

std::int64_t amountOf(const kube::ResourceList& resources, const char* name) {
  return std::min(kube::quantityOf(resources, name).value(), kMaxAmount);
}

/// "uuid,slots,memory,type,healthy,mode:" for each card. The scheduler never reads the health.
std::vector<SharedCard> parseRegister(std::string_view text) {
  std::vector<SharedCard> cards;
  for (const std::string& entry : split(text, ':')) {
    const std::vector<std::string> parts = split(entry, ',');
    if (parts.size() < 4) continue;
    const auto number = [](const std::string& part) {
      return std::clamp<std::int64_t>(parseInteger(part).value_or(0), 0, kMaxAmount);
    };
    cards.push_back({parts[0], parts[3], number(parts[1]), number(parts[2])});
  }
  return cards;
}

}  // namespace

std::optional<SharedCards> sharedCardsOf(const kube::Node& node) {
  if (const std::string* text = node.meta.annotations.find(kVgpuRegisterAnnotation)) {
    if (auto cards = parseRegister(*text); !cards.empty())
      return SharedCards{true, std::move(cards)};
  }
  const std::int64_t count = amountOf(node.capacity, kGpuNumber);
  if (count == 0 || count > kMaxCards || !node.capacity.contains(kGpuMemory)) return std::nullopt;
  const SharedCard card{.slots = std::numeric_limits<std::int32_t>::max(),
                        .memory = amountOf(node.capacity, kGpuMemory) / count};
  SharedCards shared{false, std::vector(count, card)};
  for (const std::string& text : split(node.meta.annotations.get(kUnhealthyCardsAnnotation), ',')) {
    const std::int64_t index = parseInteger(text).value_or(-1);
    if (index >= 0 && index < count) shared.cards[index].slots = 0;
  }
  return shared;
}

std::int64_t countVgpuCards(const kube::ResourceList& capacity) {
  const std::int64_t slots = amountOf(capacity, kVgpuNumber);
  if (slots == 0) return 0;
  const std::int64_t cores = amountOf(capacity, kVgpuCores);
  return std::clamp<std::int64_t>(cores > 0 ? cores / kCoresPerCard : slots / kDefaultSlotsPerCard,
                                  1, kMaxCards);
}

std::string registerVgpus(const std::string& nodeName, const kube::ResourceList& capacity,
                          std::string_view product) {
  const std::int64_t slots = amountOf(capacity, kVgpuNumber);
  const std::int64_t count = countVgpuCards(capacity);
  std::string text;
  for (std::int64_t i = 0; i < count; ++i) {
    text += fmt::format("{},{},{},NVIDIA-{},true,hami-core:", cardUuid(nodeName, i), slots / count,
                        amountOf(capacity, kVgpuMemory) / count, product);
  }
  return text;
}

bool CardAsk::allows(const SharedCard& card) const {
  if (types.empty() && notTypes.empty() && uuids.empty() && notUuids.empty()) return true;
  const std::string type = toLower(card.type);
  const auto isInType = [&](const std::string& part) {
    return type.find(part) != std::string::npos;
  };
  return (types.empty() ? std::ranges::none_of(notTypes, isInType)
                        : std::ranges::any_of(types, isInType)) &&
         (uuids.empty() || std::ranges::count(uuids, card.uuid) > 0) &&
         std::ranges::count(notUuids, card.uuid) == 0;
}

std::string CardAsk::key() const {
  std::string text =
      fmt::format("v{};{};{};{};{}", isVgpu, fmt::join(types, ","), fmt::join(notTypes, ","),
                  fmt::join(uuids, ","), fmt::join(notUuids, ","));
  for (const CardShare& share : shares)
    text +=
        fmt::format(";{} {} {} {}", share.cards, share.memory, share.memoryPercent, share.cores);
  return text;
}

std::optional<CardShare> vgpuShareOf(const kube::Container& container) {
  kube::ResourceList asked = container.resources.limits;
  asked.insert(container.resources.requests.begin(), container.resources.requests.end());
  CardShare share{amountOf(asked, kVgpuNumber), amountOf(asked, kVgpuMemory),
                  std::min<std::int64_t>(amountOf(asked, kVgpuMemoryPercentage), 101),
                  amountOf(asked, kVgpuCores)};
  if (share.cards == 0 && share.memory == 0) return std::nullopt;
  share.cards = std::max<std::int64_t>(share.cards, 1);
  if (share.memory == 0 && share.memoryPercent == 0) share.memoryPercent = 100;
  return share;
}

std::optional<CardAsk> cardAskOf(const kube::PodSpec& spec, const kube::StringMap& annotations) {
  CardAsk ask{.isVgpu = true};
  for (const kube::Container& container : spec.containers) {
    if (const std::optional<CardShare> share = vgpuShareOf(container)) ask.shares.push_back(*share);
  }
  if (!ask.shares.empty()) {
    ask.types = split(toLower(annotations.get("nvidia.com/use-gputype")), ',');
    ask.notTypes = split(toLower(annotations.get("nvidia.com/nouse-gputype")), ',');
    ask.uuids = split(annotations.get("volcano.sh/vgpu-use-gpuuuid"), ',');
    ask.notUuids = split(annotations.get("volcano.sh/vgpu-nouse-gpuuuid"), ',');
    return ask;
  }
  // A pod that asks for any memory gets one card with room for it, whatever number it asks for.
  const kube::ResourceList total = spec.totalRequests();
  if (const std::int64_t memory = amountOf(total, kGpuMemory); memory > 0)
    return CardAsk{false, {{1, memory}}};
  const std::int64_t number = amountOf(total, kGpuNumber);
  return number > 0 ? std::optional(CardAsk{false, {{number, 0, 100, kCoresPerCard}}})
                    : std::nullopt;
}

CardIndices recordedCards(const kube::StringMap& annotations, const SharedCards& node) {
  std::string text(annotations.get(node.isVgpu ? kVgpuIdsAnnotation : kIndexAnnotation));
  std::ranges::replace(text, ';', ':');
  CardIndices indices;
  for (const std::string& entry : split(text, node.isVgpu ? ':' : ',')) {
    const std::int64_t index =
        node.isVgpu
            ? std::ranges::find(node.cards, entry.substr(0, entry.find(',')), &SharedCard::uuid) -
                  node.cards.begin()
            : parseInteger(entry).value_or(-1);
    if (index >= 0 && index < std::ssize(node.cards))
      indices.push_back(static_cast<std::uint32_t>(index));
  }
  return indices;
}

void recordCards(const CardAsk& ask, const CardIndices& indices, const SharedCards& node,
                 kube::StringMap& annotations) {
  if (!node.isVgpu)
    return annotations.set(kIndexAnnotation, fmt::format("{}", fmt::join(indices, ",")));
  std::string text;
  auto index = indices.begin();
  for (const CardShare& share : ask.shares) {
    for (std::int64_t i = 0; i < share.cards; ++i) {
      const SharedCard& card = node.cards[*index++];
      text += fmt::format("{},NVIDIA,{},{}:", card.uuid, share.memoryOn(card), share.cores);
    }
    text += ';';
  }
  annotations.set(kVgpuIdsAnnotation, text);
}

}  // namespace gpuscale::gpu
