#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kube/node.h"
#include "kube/pod.h"

// How Volcano's two device plugins describe cards that pods can share, and how pods ask for them.
namespace gpuscale::gpu {

inline constexpr const char* kGpuNumber = "volcano.sh/gpu-number";
inline constexpr const char* kGpuMemory = "volcano.sh/gpu-memory";
inline constexpr const char* kVgpuNumber = "volcano.sh/vgpu-number";
inline constexpr const char* kVgpuMemory = "volcano.sh/vgpu-memory";
inline constexpr const char* kVgpuCores = "volcano.sh/vgpu-cores";
/// No node offers this one. It only tells how much of each card to take.
inline constexpr const char* kVgpuMemoryPercentage = "volcano.sh/vgpu-memory-percentage";
inline constexpr const char* kVgpuRegisterAnnotation = "volcano.sh/node-vgpu-register";
/// The plugin writes "Reported <time>" here. Many releases of the scheduler replace that with
/// "Requesting_<time>", and drop the node's cards unless the plugin writes again within a minute.
inline constexpr const char* kVgpuHandshakeAnnotation = "volcano.sh/node-vgpu-handshake";
/// The indices of the cards that the gpu-share plugin has found broken.
inline constexpr const char* kUnhealthyCardsAnnotation = "volcano.sh/gpu-unhealthy-ids";

inline constexpr std::int64_t kCoresPerCard = 100;
inline constexpr std::int64_t kDefaultSlotsPerCard = 10;

struct SharedCard {
  std::string uuid;
  std::string type;        ///< "NVIDIA-Tesla T4".
  std::int64_t slots = 0;  ///< How many containers it takes. Zero if it is unhealthy.
  std::int64_t memory = 0;

  bool operator==(const SharedCard&) const = default;
};

struct SharedCards {
  bool isVgpu = false;  ///< Otherwise they are offered as gpu-number and gpu-memory.
  std::vector<SharedCard> cards;
};

/// Empty for a node on which Volcano's scheduler would not look at single cards.
std::optional<SharedCards> sharedCardsOf(const kube::Node& node);

/// The cards behind a node's vGPU resources: one for each 100 cores, or else for each 10 slots.
std::int64_t countVgpuCards(const kube::ResourceList& capacity);

/// The value of kVgpuRegisterAnnotation for a node with these vGPU resources, or "" if it has none.
std::string registerVgpus(const std::string& nodeName, const kube::ResourceList& capacity,
                          std::string_view product);

/// What one container takes of each of some distinct cards. Under gpu-number and gpu-memory, the
/// whole pod is one such.
struct CardShare {
  std::int64_t cards = 1;
  std::int64_t memory = 0;
  std::int64_t memoryPercent = 0;  ///< It overrides `memory`.
  std::int64_t cores = 0;          ///< All 100 need a card that is empty.

  [[nodiscard]] std::int64_t memoryOn(const SharedCard& card) const {
    return memoryPercent > 0 ? card.memory * memoryPercent / 100 : memory;
  }
};

struct CardAsk {
  bool isVgpu = false;
  std::vector<CardShare> shares;  ///< Never empty.
  /// From the pod's annotations. A type matches by a part of its name, in any letter case.
  std::vector<std::string> types;
  std::vector<std::string> notTypes;
  std::vector<std::string> uuids;
  std::vector<std::string> notUuids;

  [[nodiscard]] bool allows(const SharedCard& card) const;
  /// The content as text.
  [[nodiscard]] std::string key() const;
};

/// Empty for a container that asks for no vGPU.
std::optional<CardShare> vgpuShareOf(const kube::Container& container);

/// Empty for a pod that asks for none of Volcano's resources.
std::optional<CardAsk> cardAskOf(const kube::PodSpec& spec, const kube::StringMap& annotations);

/// Indices of cards, share after share.
using CardIndices = std::vector<std::uint32_t>;

/// The cards that the scheduler has noted in a pod's annotations. Empty if it has noted none.
CardIndices recordedCards(const kube::StringMap& annotations, const SharedCards& node);
void recordCards(const CardAsk& ask, const CardIndices& indices, const SharedCards& node,
                 kube::StringMap& annotations);

}  // namespace gpuscale::gpu
