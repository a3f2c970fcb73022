#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "kube/node.h"

// What a node looks like when something is wrong with it.
namespace gpuscale::kwok {

inline constexpr const char* kCardCondition = "GpuUnhealthy";

/// Turns a node that is yet to be created into one whose kubelet never gets ready.
void makeNeverReady(kube::Node& node, Time now);

/// Shows the last of a node's `cards` as failed, or as sound again, the way its device plugin and a
/// node problem detector would. `sound` is the same node as it was made.
struct CardHealth {
  const kube::Node* sound;
  std::int64_t cards;
  bool hasFailed;

  /// Both return a copy of `node` with that part changed, or null if it is right as it is.
  [[nodiscard]] std::shared_ptr<kube::Node> applyToMetadata(const kube::Node& node) const;
  /// `accelerators` are those of the user.
  [[nodiscard]] std::shared_ptr<kube::Node> applyToStatus(const kube::Node& node,
                                                          std::span<const std::string> accelerators,
                                                          Time now) const;
};

/// True if the node shows any sign of a failed card.
bool showsFailedCard(const kube::Node& node);

}  // namespace gpuscale::kwok
