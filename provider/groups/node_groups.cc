#include "provider/groups/node_groups.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace gpuscale::provider {

std::shared_ptr<kube::Node> NodeGroup::makeNode(std::int64_t number, const kwok::NodeStyle& style,
                                                Time now) const {
  return kwok::makeFakeNode(hardware, nodeName(number), providerId(number), style, now);
}

std::shared_ptr<kube::Node> NodeGroup::makeTemplate(const kwok::NodeStyle& style) const {
  auto node = kwok::makeFakeNode(hardware, name + "-template", "", style, Time());
  node->markHealthy(Time());  // Whichever kubelet makes it so.
  return node;
}

std::string NodeGroup::nodeName(std::int64_t number) const {
  return fmt::format("{}-{}", name, number);
}

std::string NodeGroup::providerId(std::int64_t number) const {
  return fmt::format("{}{}/{}", kwok::kProviderIdScheme, name, nodeName(number));
}

const NodeGroup* NodeGroups::find(std::string_view name) const {
  const auto found = std::ranges::find(groups, name, &NodeGroup::name);
  return found == groups.end() ? nullptr : &*found;
}

const NodeGroup* NodeGroups::claimantOf(const kube::Node& node) const {
  if (const NodeGroup* group = find(node.meta.annotations.get(kGroupAnnotation))) return group;
  const auto found = std::ranges::find_if(groups, [&](const NodeGroup& group) {
    return group.match && kube::matches(*group.match, node.meta.labels);
  });
  return found == groups.end() ? nullptr : &*found;
}

const NodeGroup& NodeGroups::named(std::string_view name) const {
  if (const NodeGroup* group = find(name)) return *group;
  std::vector<std::string_view> names;
  names.reserve(groups.size());
  for (const NodeGroup& group : groups) names.emplace_back(group.name);
  throw InputError(fmt::format("there is no node group {}; {}", quote(name), suggest(name, names)));
}

std::optional<InstanceId> parseProviderId(std::string_view providerId) {
  if (!providerId.starts_with(kwok::kProviderIdScheme)) return std::nullopt;
  providerId.remove_prefix(kwok::kProviderIdScheme.size());
  const std::string_view group = providerId.substr(0, providerId.find('/'));
  const auto number = parseInteger(providerId.substr(providerId.rfind('-') + 1));
  if (!number || providerId != fmt::format("{0}/{0}-{1}", group, *number)) return std::nullopt;
  return InstanceId{group, *number};
}

}  // namespace gpuscale::provider
