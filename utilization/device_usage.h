#pragma once

#include <optional>
#include <string>
#include <vector>

#include "estimator/snapshot.h"

// How full a node's DRA devices are.
//
// An example to work by hand. A pool has two A100s with dynamic MIG, and pods hold one 1g.5gb on
// the first. Each card is a counter set, and each of its 25 possible instances is a device:
//
//   counter            the card has   a 1g.5gb takes   share    every device takes some
//   memory-slice-0     1              1                1        no
//   memory             40192Mi        4864Mi           0.121    yes
//   multiprocessors    98             14               1/7      yes
//   copy-engines       7              1                1/7      yes
//   decoders           5              0                0        no
//
// cluster-autoscaler up to 1.35 divides the devices in use by all devices: 1/50.
// From 1.36 it takes each card's fullest counter, here memory-slice-0, and averages: (1 + 0) / 2.
// `best` looks only at the counters that every device takes some of: (1/7 + 0) / 2.
namespace gpuscale::utilization {

/// One counter set, one card that is cut in advance, or one plain device.
struct CardUsage {
  std::string name;
  double share = 0;
  std::vector<std::string> devicesInUse;
};

struct PoolUsage {
  kube::PoolId pool;
  double share = 0;
  std::vector<CardUsage> cards;  ///< Only under `best`.
};

struct DeviceUsage {
  std::vector<PoolUsage> pools;
  std::string problem;  ///< Why it can't be told, if it can't.
};

/// As cluster-autoscaler works it out, flaws included: it sees only what the pods' own
/// `resourceClaims` hold, takes a share of a device for all of it, and overlooks plain devices in a
/// pool that has counters. `readsCounters` is true from 1.36.
DeviceUsage stockDeviceUsage(const estimator::NodeState& node, const estimator::Snapshot& snapshot,
                             bool readsCounters);

/// The share of the hardware that is taken. A pool is the mean over its counter sets and its plain
/// devices.
///
/// A counter set is the fullest of the counters that all its devices take some of, or, if there is
/// none, the mean over its counters. It is 1 once none of its devices can be allocated. A plain
/// device is 0 or 1, and a shareable one is its fullest capacity.
DeviceUsage bestDeviceUsage(const estimator::NodeState& node);

}  // namespace gpuscale::utilization
