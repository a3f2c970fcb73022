#include "advisor/import/sources.h"

#include <algorithm>
#include <iterator>
#include <set>

#include <fmt/format.h>

#include "advisor/import/devices.h"
#include "advisor/import/node_list.h"
#include "advisor/import/operator_topology.h"
#include "advisor/phrases.h"
#include "base/document/reader.h"
#include "base/document/text_file.h"
#include "base/error.h"
#include "base/text.h"
#include "kube/codec/codec.h"
#include "kube/names.h"

namespace gpuscale::advisor {
namespace {

bool isLabelMap(const Field& field) {
  const auto entries = field.entries();
  const auto isLabel = [](const auto& entry) {
    return kube::isQualifiedName(entry.first) && !entry.second.isMap() && !entry.second.isList();
  };
  const auto hasDomain = [](const auto& entry) {
    return entry.first.find('/') != std::string::npos;
  };
  return std::ranges::all_of(entries, isLabel) && std::ranges::any_of(entries, hasDomain);
}

class SourceReader {
 public:
  explicit SourceReader(Warnings& warnings) : warnings_(&warnings) {}

  void readFile(const std::filesystem::path& path) {
    std::string text = readTextFile(path);
    const std::string source = sources_.names.emplace_back(sourceName(path));
    if (isNodeList(text) || toLower(path.extension().string()) == ".csv") {
      std::ranges::move(readNodeList(text, source, *warnings_),
                        std::back_inserter(sources_.traced));
      return;
    }
    readText(std::move(text), source, sources_.nodes);
  }

  Sources finish() && {
    attachDevices(slices_, sources_.nodes, *warnings_);
    for (const auto& [name, deviceClass] : classes_) sources_.classes.push_back(deviceClass);
    if (!otherKinds_.empty()) {
      warnings_->add("objects that describe no node are left out: " + listed(otherKinds_, 20));
    }
    return std::move(sources_);
  }

 private:
  void readText(std::string text, const std::string& source, std::vector<Machine>& machines) {
    bool isEmpty = true;
    consumeDocuments(std::move(text), {source, warnings_, true}, [&](const Document& document) {
      isEmpty = false;
      const Field root(document);
      for (const Field& item : root.isList() ? root.items() : std::vector{root})
        readAny(item, machines);
    });
    if (isEmpty) warnings_->add(source + ": holds no objects");
  }

  void readAny(const Field& field, std::vector<Machine>& machines) {
    if (!field.isMap()) field.failExpecting(kImportedForms);
    if (field["kind"]) {
      readObject(field, field["kind"].string(), machines);
    } else if (field["readNodesFrom"] || field["nodegroups"].isMap()) {
      setKwokConfig(copyOf(field));
    } else if (isTopology(field)) {
      sources_.topologies.push_back(copyOf(field));
    } else if (isNodeTopology(field)) {
      sources_.nodeTopologies[fmt::format("node-{}", sources_.nodeTopologies.size() + 1)] =
          copyOf(field);
    } else if (isLabelMap(field)) {
      machines.push_back(decodeLabelledMachine(field));
    } else {
      field.fail(
          fmt::format("this has no kind, and is nothing else that can be imported; expected {}",
                      kImportedForms));
    }
  }

  void readObject(const Field& field, const std::string& kind, std::vector<Machine>& machines) {
    constexpr std::string_view kList = "List";
    if (kind.ends_with(kList)) {
      // Most items that name their kind were read already. Those of a NodeList need not name it.
      const std::string itemKind = kind.substr(0, kind.size() - kList.size());
      for (const Field& item : field["items"].items()) {
        const Field own =
            itemKind.empty() ? item["kind"].required("a kind such as Node") : item["kind"];
        readObject(item, own.stringOr(itemKind), machines);
      }
    } else if (kind == "Node") {
      machines.push_back(decodeMachine(field));
    } else if (kind == "ResourceSlice") {
      slices_.push_back(kube::as<kube::ResourceSlice>(decode(kube::Kind::kResourceSlice, field)));
    } else if (kind == "DeviceClass") {
      const auto decoded = kube::as<kube::DeviceClass>(decode(kube::Kind::kDeviceClass, field));
      classes_[decoded->meta.name] = decoded;
    } else if (kind != "ConfigMap" || !readConfigMap(field)) {
      otherKinds_.insert(kind);
    }
  }

  /// False if it is not one of the kwok provider's or of fake-gpu-operator's.
  bool readConfigMap(const Field& field) {
    const Field data = field["data"];
    const std::string name = field["metadata"]["name"].stringOr("");
    const auto mentions = [&](const char* key, const char* word) {
      return data[key].stringOr("").find(word) != std::string::npos;
    };
    const bool hasConfig = mentions("config", "readNodesFrom");
    const bool hasTemplates = mentions("templates", "Node");
    if (hasConfig) setKwokConfig(documentIn(data["config"]));
    if (hasTemplates)
      readText(data["templates"].string(), data["templates"].location(), sources_.kwokTemplates);

    constexpr std::string_view kProfilePrefix = "gpu-profile-";
    if (const Field profile = data["profile.yaml"]; profile && name.starts_with(kProfilePrefix)) {
      sources_.profiles[name.substr(kProfilePrefix.size())] = documentIn(profile);
      return true;
    }
    if (!data["topology.yml"]) return hasConfig || hasTemplates;
    Document topology = documentIn(data["topology.yml"]);
    if (isNodeTopology(Field(topology))) {
      sources_.nodeTopologies[nodeOfTopologyMap(name)] = std::move(topology);
    } else {
      sources_.topologies.push_back(std::move(topology));
    }
    return true;
  }

  void setKwokConfig(Document config) {
    if (sources_.kwokConfig) {
      Field(config).fail("expected one config of the kwok provider, and there is another in " +
                         sources_.kwokConfig->source);
    }
    sources_.kwokConfig = std::move(config);
  }

  [[nodiscard]] Document copyOf(const Field& field) const {
    return {field.source(), field.tree(), warnings_};
  }

  [[nodiscard]] Document documentIn(const Field& text) const {
    return readDocument(text.string(), {text.location(), warnings_});
  }

  Warnings* warnings_;
  Sources sources_;
  std::vector<kube::SlicePtr> slices_;
  std::map<std::string, kube::DeviceClassPtr> classes_;
  std::set<std::string> otherKinds_;
};

}  // namespace

Sources readSources(std::span<const std::filesystem::path> paths, Warnings& warnings) {
  SourceReader reader(warnings);
  for (const std::filesystem::path& path : paths) reader.readFile(path);
  return std::move(reader).finish();
}

}  // namespace gpuscale::advisor
