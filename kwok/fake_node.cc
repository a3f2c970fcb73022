#include "kwok/fake_node.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "gpu/device_plugin.h"
#include "gpu/products.h"
#include "gpu/volcano.h"
#include "kube/names.h"
#include "kwok/vgpu_handshake.h"

namespace gpuscale::kwok {

namespace {

/// What Volcano's vGPU plugin does for a node that has its resources.
void registerVgpus(kube::Node& node, Time now) {
  if (gpu::countVgpuCards(node.capacity) == 0) return;
  std::string product(node.meta.labels.get(gpu::kProductLabel));
  // Only the catalog knows which of a label's dashes were spaces.
  const std::optional<gpu::Model> model = gpu::matchProduct(product);
  if (model && gpu::toLabelValue(model->product) == product) product = model->product;
  reportVgpus(node, now);
  node.meta.annotations.set(
      gpu::kVgpuRegisterAnnotation,
      gpu::registerVgpus(node.meta.name, node.capacity, product.empty() ? "GPU" : product));
}

}  // namespace

void addNodeDefaults(kube::Node& hardware) {
  using kube::Quantity;
  const kube::ResourceList defaults = {
      {kube::kPods, Quantity(110)},
      {kube::kEphemeralStorage, Quantity(std::int64_t{1} << 40U, Quantity::Notation::kBinary)}};
  for (const auto& entry : defaults) {
    if (hardware.capacity.insert(entry).second) hardware.allocatable.insert(entry);
  }
  kube::StringMap::Entries labels = hardware.meta.labels.entries();
  hardware.operatingSystem = labels.try_emplace(kube::kOsLabel, "linux").first->second;
  hardware.architecture = labels.try_emplace(kube::kArchLabel, "amd64").first->second;
  labels[kFakeLabel] = "true";
  hardware.meta.labels = kube::StringMap(std::move(labels));
}

void checkNamePrefix(const std::string& prefix, const std::string& where) {
  if (kube::isDnsName(prefix) && prefix.size() <= kLongestNamePrefix) return;
  throw InputError(fmt::format("{}: {} can't name nodes; expected at most {} {}", where,
                               quote(prefix), kLongestNamePrefix, kube::kDnsNameForm));
}

std::shared_ptr<kube::Node> makeFakeNode(const kube::Node& hardware, const std::string& name,
                                         std::string providerId, const NodeStyle& style, Time now) {
  auto node = kube::copyOf(hardware);
  node->meta.name = name;
  node->meta.labels.set(kube::kHostnameLabel, name);
  node->providerId = std::move(providerId);
  node->kubeletVersion = 'v' + style.kubeVersion.toString() + ".0";
  registerVgpus(*node, now);
  if (style.kwokTaint && !node->hasTaint(kKwokKey)) {
    node->taints.push_back({kKwokKey, "fake", kube::kNoSchedule});
  }
  if (style.kubelet == KubeletMode::kKwok) {
    // kwok initializes only a node that is not yet Ready.
    node->meta.annotations.set(kKwokKey, "fake");
  } else {
    node->markHealthy(now);
  }
  return node;
}

void removeKwokTaint(kube::Manifests& objects) {
  for (const auto& object : objects) {
    if (object->kind != kube::Kind::kNode) continue;
    std::static_pointer_cast<kube::Node>(object)->removeTaint(kKwokKey);
  }
}

bool isFake(const kube::Node& node) {
  return node.meta.labels.get(kFakeLabel) == "true" &&
         node.providerId.starts_with(kProviderIdScheme);
}

}  // namespace gpuscale::kwok
