#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kube/pod.h"

namespace gpuscale::kwok {

struct Holder {
  kube::PodPtr pod;
  std::string container;  ///< Empty if the pod has a claim that none of its containers uses.
  /// What Volcano has given it of the card. Without these, holders share a unit evenly.
  std::optional<std::int64_t> memoryMib;
  std::int64_t mostUtilization = 100;

  bool operator==(const Holder&) const = default;
};

/// What DCGM reports on: a whole card, or one MIG instance.
struct Unit {
  std::int64_t card = 0;  ///< Its index on the node.
  std::string uuid;       ///< The card's, also for an instance. So are the next three.
  std::string busId;
  std::string product;
  std::string driverVersion;
  std::string profile;  ///< Empty for a whole card.
  std::int64_t instanceId = 0;
  std::int64_t memoryMib = 0;

  std::string resource;         ///< The extended resource that it is offered as, if any.
  std::int64_t replicas = 1;    ///< Its time slices.
  std::vector<Holder> holders;  ///< One that has several time slices is listed for each.
};

/// The 3 of "3g.20gb".
inline int computeSlicesOf(std::string_view profile) {
  return profile.empty() || profile[0] < '1' || profile[0] > '7' ? 1 : profile[0] - '0';
}

/// An A100 numbers its instances as the nodes of a binary tree over its eight memory slices: 0 for
/// the whole, 1 and 2 for the halves, 3 to 6 for the quarters, and from 7 for single slices.
struct InstanceNumbering {
  int first;
  int slicesEach;

  static InstanceNumbering of(std::string_view profile) {
    const int slices = computeSlicesOf(profile);
    if (slices <= 2) return slices == 1 ? InstanceNumbering{7, 1} : InstanceNumbering{3, 2};
    return slices <= 4 ? InstanceNumbering{1, 4} : InstanceNumbering{0, 8};
  }
};

}  // namespace gpuscale::kwok
