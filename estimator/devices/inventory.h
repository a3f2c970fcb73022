#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kube/devices/slice.h"

namespace gpuscale::estimator {

/// A device's place in an Inventory.
using DeviceId = std::uint32_t;

/// Some of one gauge, in billionths. A gauge is a shared counter, or a capacity of a shareable
/// device.
struct Draw {
  std::uint32_t gauge = 0;
  Int128 amount = 0;
};

/// Consecutive places in one of an Inventory's lists.
struct Range {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

/// A node's DRA devices, as flat lists in the order in which the scheduler tries them. It does not
/// name the node or its pools, so the nodes of one group share one.
struct Inventory {
  struct Pool {
    std::string driver;
    std::string defect;  ///< Why it is incomplete or invalid. It then has no devices.
    Range devices;
    Range sets;
    std::map<std::string_view, DeviceId> byName;
  };
  struct CounterSet {
    std::string name;
    Range gauges;
    std::vector<DeviceId> devices;  ///< Those that consume it.
  };
  struct Device {
    const kube::Device* source = nullptr;
    std::uint32_t pool = 0;
    std::vector<Draw> counters;  ///< The nonzero ones.
    Range capacities;            ///< Gauges, in the order of their names. Only if it is shareable.
  };

  explicit Inventory(std::span<const kube::CurrentPool> current);

  [[nodiscard]] const std::string& driverOf(DeviceId id) const {
    return pools[devices[id].pool].driver;
  }

  std::vector<Pool> pools;
  std::vector<CounterSet> sets;
  std::vector<Device> devices;
  std::vector<Int128> totals;                   ///< For each gauge.
  std::vector<kube::SliceContentPtr> contents;  ///< What the devices' sources lie in.
};

/// What is taken of an Inventory.
struct DeviceUse {
  struct Holders {
    std::int32_t exclusive = 0;
    std::int32_t shares = 0;

    [[nodiscard]] bool any() const { return exclusive + shares > 0; }
  };

  explicit DeviceUse(const Inventory& inventory)
      : holders(inventory.devices.size()), drawn(inventory.totals.size()) {}

  /// True if the gauges have this much left.
  [[nodiscard]] bool covers(const Inventory& inventory, std::span<const Draw> draws) const {
    return std::ranges::all_of(draws, [&](const Draw& draw) {
      return drawn[draw.gauge] + draw.amount <= inventory.totals[draw.gauge];
    });
  }

  void draw(std::span<const Draw> draws, int sign) {
    for (const Draw& one : draws) drawn[one.gauge] += sign * one.amount;
  }

  /// Takes a whole device, or with `share` a part of it, whether or not it is free. Its counters
  /// are drawn once, however many hold it. With a `sign` of -1 it gives that back.
  void hold(const Inventory& inventory, DeviceId id, const std::vector<Draw>* share, int sign = 1);

  std::vector<Holders> holders;  ///< For each device.
  std::vector<Int128> drawn;     ///< For each gauge.
};

}  // namespace gpuscale::estimator
