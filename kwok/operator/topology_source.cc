#include "kwok/operator/topology_source.h"

#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "base/document/reader.h"
#include "base/error.h"
#include "kube/small_kinds.h"

namespace gpuscale::kwok {
namespace {

constexpr const char* kTopologyName = "topology";
constexpr const char* kTopologyKey = "topology.yml";
constexpr const char* kProfilePrefix = "gpu-profile-";
constexpr const char* kProfileKey = "profile.yaml";

// fake-gpu-operator's code has always used the prefix, while its old README gave the suffix.
constexpr std::string_view kNodePrefix = "topology-";
constexpr std::string_view kNodeSuffix = "-topology";

Document documentIn(const kube::ObjectPtr& configMap, const char* key, Warnings& warnings) {
  const std::string name = "ConfigMap " + configMap->key().toString();
  const std::string* text = kube::as<kube::ConfigMap>(configMap)->data.find(key);
  if (text == nullptr) throw InputError(fmt::format("{}: expected the key {}", name, key));
  return readDocument(*text, {.source = fmt::format("{}: {}", name, key), .warnings = &warnings});
}

std::string describe(const InputError& error, bool hasGoodVersion) {
  return fmt::format("{} ({})", error.what(),
                     hasGoodVersion ? "the last good version stays in force"
                                    : "its nodes stay as they are until this is put right");
}

}  // namespace

TopologySource::TopologySource(const Cluster& cluster, std::string ns, Warnings::Sink warn)
    : cluster_(&cluster), ns_(std::move(ns)), warn_(std::move(warn)) {}

bool TopologySource::isShared(const kube::Key& key) const {
  return key.ns == ns_ && (key.name == kTopologyName || key.name.starts_with(kProfilePrefix));
}

std::vector<std::string> TopologySource::nodesOf(const kube::Key& key) const {
  std::vector<std::string> names;
  if (key.ns != ns_) return names;
  if (key.name.starts_with(kNodePrefix)) names.push_back(key.name.substr(kNodePrefix.size()));
  if (key.name.ends_with(kNodeSuffix)) {
    names.push_back(key.name.substr(0, key.name.size() - kNodeSuffix.size()));
  }
  return names;
}

void TopologySource::reload() {
  const kube::ObjectPtr configMap = find(kTopologyName);
  if (!configMap) {
    topology_ = Topology();
    return;
  }
  Warnings warnings(warn_);
  const auto profiles = [&](const std::string& name) -> std::optional<Document> {
    const kube::ObjectPtr profile = find(kProfilePrefix + name);
    if (!profile) return std::nullopt;
    return documentIn(profile, kProfileKey, warnings);
  };
  try {
    const Document document = documentIn(configMap, kTopologyKey, warnings);
    topology_ = decodeTopology(Field(document), profiles);
  } catch (const InputError& error) {
    warn_(describe(error, topology_.has_value()));
  }
}

std::optional<NodeTopology> TopologySource::overrideOf(const std::string& nodeName) {
  const kube::ObjectPtr prefixed = find(std::string(kNodePrefix) + nodeName);
  const kube::ObjectPtr suffixed = find(nodeName + std::string(kNodeSuffix));
  // The suffixed one wins: only people write it, whereas that tool leaves the other behind.
  const kube::ObjectPtr configMap = suffixed ? suffixed : prefixed;
  if (!configMap) {
    forget(nodeName);
    return NodeTopology();
  }
  Override& known = overrides_[nodeName];
  if (std::exchange(known.read, configMap) == configMap) return known.good;
  if (prefixed && prefixed != configMap) {
    warn_(fmt::format("ConfigMap {} is ignored, since there is {}", prefixed->key().toString(),
                      configMap->meta.name));
  }
  try {
    Warnings warnings(warn_);
    const Document document = documentIn(configMap, kTopologyKey, warnings);
    known.good = decodeNodeTopology(Field(document), nodeName);
  } catch (const InputError& error) {
    warn_(describe(error, known.good.has_value()));
  }
  return known.good;
}

kube::ObjectPtr TopologySource::find(const std::string& name) const {
  return cluster_->cached(kube::Kind::kConfigMap, {ns_, name});
}

}  // namespace gpuscale::kwok
