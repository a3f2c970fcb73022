#include "gpu/node_devices.h"

#include <fmt/format.h>

#include "gpu/dra_driver.h"
#include "kube/devices/layout.h"

namespace gpuscale::gpu {

NodeDevices::NodeDevices(const std::vector<DevicePool>& pools, kube::Version version, Uuids uuids)
    : poolCount_(pools.size()), uuids_(uuids) {
  for (const DevicePool& pool : pools) {
    const std::vector<kube::SliceContentPtr> contents = kube::splitPool(pool.content, version);
    for (const kube::SliceContentPtr& content : contents) {
      kube::ResourceSlice slice;
      slice.meta.name = fmt::format("-{}-{:05}", pool.driver, slices_.size());
      slice.pool = {pool.driver, pool.suffix};
      slice.sliceCount = std::ssize(contents);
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
