#include "provider/groups/template_reader.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/document/text_file.h"
#include "base/error.h"
#include "kube/codec/codec.h"
#include "kube/devices/layout.h"
#include "kube/manifests.h"
#include "kwok/fake_node.h"

namespace gpuscale::provider {
namespace {

using kube::Kind;

kube::Manifests objectsIn(const Field& field, Warnings& warnings) {
  if (field.isMap()) field.failExpecting("a file's path, or a list of objects");
  if (!field.isList()) {
    return kube::readManifests(std::array{relativeTo(field.source(), field.string())}, warnings);
  }
  return field.each([](const Field& object) {
    const std::string name = object["kind"].oneOf({"Node", "ResourceSlice", "DeviceClass"});
    const auto kind = kube::findKind(object["apiVersion"].string(), name);
    if (!kind) object["apiVersion"].failExpecting("the API version of a " + name);
    return kube::decode(*kind, object);
  });
}

template <typename T>
std::vector<std::shared_ptr<const T>> allOf(Kind kind, const kube::Manifests& objects) {
  std::vector<std::shared_ptr<const T>> found;
  for (const auto& object : objects) {
    if (object->kind == kind) found.push_back(kube::as<T>(object));
  }
  return found;
}

/// Those of `node`, or, where there is no node, those of the first that has any.
std::vector<kube::SlicePtr> slicesOfOneNode(const Field& field, const kube::Manifests& objects,
                                            const kube::NodePtr& node) {
  std::vector<kube::SlicePtr> slices = allOf<kube::ResourceSlice>(Kind::kResourceSlice, objects);
  std::erase_if(slices, [](const kube::SlicePtr& slice) { return slice->nodeName.empty(); });
  if (slices.empty()) return {};
  const std::string name = node ? node->meta.name : slices.front()->nodeName;
  const std::string sample = slices.front()->nodeName;
  const auto others =
      std::erase_if(slices, [&](const auto& slice) { return slice->nodeName != name; });
  if (slices.empty()) {
    field.fail(
        fmt::format("expected slices with the nodeName {} there, found those of {}", name, sample));
  }
  if (others > 0) {
    field.warn(fmt::format("the file has the slices of several nodes; those of {} are used", name));
  }
  return slices;
}

}  // namespace

Template readTemplate(const Field& field, Warnings& warnings) {
  const kube::Manifests objects = objectsIn(field, warnings);
  const std::vector<kube::NodePtr> nodes = allOf<kube::Node>(Kind::kNode, objects);
  if (nodes.size() > 1) field.fail(fmt::format("expected one Node there, found {}", nodes.size()));

  const kube::NodePtr node = nodes.empty() ? nullptr : nodes.front();
  Template made{.classes = allOf<kube::DeviceClass>(Kind::kDeviceClass, objects)};
  for (const kube::CurrentPool& pool : kube::poolsOf(slicesOfOneNode(field, objects, node))) {
    try {
      made.pools.push_back(toDevicePool(pool));
    } catch (const InputError& error) {
      field.fail(error.what());
    }
  }
  if (!node && made.pools.empty() && made.classes.empty()) {
    field.fail("expected one Node there, or its ResourceSlices");
  }
  if (node) made.node = *node;
  made.node.meta.labels.erase(kube::kHostnameLabel);
  std::erase_if(made.node.taints, isLiveState);
  return made;
}

gpu::DevicePool toDevicePool(const kube::CurrentPool& pool) {
  const std::string& nodeName = pool.slices.front()->nodeName;
  const std::string& name = pool.id.name;
  const bool namesItsNode = (name + '/').starts_with(nodeName + '/');
  return {pool.id.driver, namesItsNode ? name.substr(nodeName.size()) : '/' + name,
          kube::mergePool(pool)};
}

bool isLiveState(const kube::Taint& taint) {
  constexpr auto kPrefixes = std::to_array<std::string_view>(
      {"node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", kube::kToBeDeletedTaint,
       kube::kDeletionCandidateTaint, kwok::kKwokKey, "aws-node-termination-handler/",
       "cloud.google.com/impending-node-termination", "karpenter.sh/disrupt",
       "karpenter.sh/unregistered"});
  return isStartupOrStatusTaint(taint) || taint.key.ends_with("/agent-not-ready") ||
         std::ranges::any_of(kPrefixes, [&](auto prefix) { return taint.key.starts_with(prefix); });
}

bool isStartupOrStatusTaint(const kube::Taint& taint) {
  return taint.key.find("-taint.cluster-autoscaler.kubernetes.io/") != std::string::npos;
}

}  // namespace gpuscale::provider
