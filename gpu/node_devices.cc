#include "gpu/node_devices.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "gpu/dra_driver.h"
#include "kube/devices/layout.h"

namespace gpuscale::gpu {

void removeLastCard(kube::SliceContent& pool) {
  if (pool.devices.empty()) return;
  const kube::Device last = *std::ranges::max_element(
      pool.devices | std::views::reverse, {},
      [](const kube::Device& device) { return cardIndexOf(device.name); });
  std::erase_if(pool.devices,
                [&](const kube::Device& device) { return cardOf(device) == cardOf(last); });
  std::erase_if(pool.counterSets, [&](const kube::CounterSet& set) {
    return std::ranges::none_of(pool.devices, [&](const kube::Device& device) {
      return std::ranges::count(device.consumes, set.name, &kube::CounterSet::name) > 0;
    });
  });
}

NodeDevices::NodeDevices(const std::vector<DevicePool>& pools, kube::Version version, Uuids uuids,
                         std::int64_t generation)
    : poolCount_(pools.size()), uuids_(uuids), generation_(generation) {
  for (const DevicePool& pool : pools) {
    const std::vector<kube::SliceContentPtr> contents = kube::splitPool(pool.content, version);
    for (const kube::SliceContentPtr& content : contents) {
      kube::ResourceSlice slice;
      slice.meta.name = fmt::format("-{}-{:05}", pool.driver, slices_.size());
      slice.pool = {pool.driver, pool.suffix};
      slice.sliceCount = std::ssize(contents);
      slice.generation = generation;
      slice.content = content;
      slices_.push_back(std::move(slice));
    }
  }
}

std::vector<std::shared_ptr<kube::ResourceSlice>> NodeDevices::slicesFor(
    const std::string& nodeName) const {
  std::vector<std::shared_ptr<kube::ResourceSlice>> slices;
  for (const kube::ResourceSlice& model : slices_) {
    kube::ResourceSlice& slice = *slices.emplace_back(kube::copyOf(model));
    slice.meta.name.insert(0, nodeName);
    slice.pool.name.insert(0, nodeName);
    slice.nodeName = nodeName;
    if (uuids_ == Uuids::kUnique) {
      slice.content =
          std::make_shared<const kube::SliceContent>(withUuidsOf(nodeName, *model.content));
    }
  }
  return slices;
}

}  // namespace gpuscale::gpu
