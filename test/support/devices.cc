#include "test/support/devices.h"

#include <fmt/format.h>

#include "base/document/writer.h"
#include "kube/codec/codec.h"
#include "test/support/inputs.h"

namespace gpuscale::test {
namespace {

std::string head(const std::string& kind, const std::string& name) {
  return fmt::format("---\napiVersion: resource.k8s.io/v1\nkind: {}\nmetadata: {{name: {}}}\n",
                     kind, name);
}

}  // namespace

std::string mig(const std::string& profile) {
  return fmt::format(R"(deviceClassName: mig.nvidia.com, selectors: [{{cel: {{expression: )"
                     R"("device.attributes['gpu.nvidia.com'].profile == '{}'"}}}}])",
                     profile);
}

std::string exactly(const std::string& request) {
  return "requests: [{name: r, exactly: {" + request + "}}]";
}

std::string claim(const std::string& name, const std::string& devices, const std::string& status) {
  return head("ResourceClaim", name) + "spec: {devices: {" + devices + "}}\nstatus: {" + status +
         "}\n";
}

std::string claimTemplate(const std::string& name, const std::string& devices) {
  return head("ResourceClaimTemplate", name) + "spec: {spec: {devices: {" + devices + "}}}\n";
}

std::string heldClaim(const std::string& name, const std::string& node, const std::string& device) {
  const bool isWhole = device.find("mig") == std::string::npos;
  return claim(
      name, exactly(isWhole ? kWholeCard : "deviceClassName: mig.nvidia.com"),
      fmt::format("allocation: {{devices: {{results: [{{request: r, driver: gpu.nvidia.com, "
                  "pool: {}, device: {}}}]}}}}",
                  node, device));
}

std::string fromTemplate(const std::string& name) {
  return "resourceClaims: [{name: gpu, resourceClaimTemplateName: " + name + "}]";
}

std::string sharing(const std::string& claimName) {
  return "resourceClaims: [{name: gpu, resourceClaimName: " + claimName + "}]";
}

std::string slice(const std::string& node, const std::string& driver, const std::string& spec) {
  return head("ResourceSlice", node + '-' + driver) +
         fmt::format(
             "spec: {{driver: {0}, nodeName: {1}, pool: {{name: {1}, generation: 1, "
             "resourceSliceCount: 1}}, {2}}}\n",
             driver, node, spec);
}

std::string nodeWithCards(const std::string& name, const std::string& gpu, int kubeMinor) {
  const provider::NodeGroup group =
      groupsOf("- {name: g, maxSize: 1, resources: {cpu: 64, memory: 256Gi}, gpu: {" + gpu + "}}")
          .groups.at(0);
  const kwok::NodeStyle style{.kwokTaint = false, .kubeVersion = {kubeMinor}};
  std::vector<kube::ObjectPtr> objects = {
      kwok::makeFakeNode(group.hardware, name, "", style, Time())};
  for (const auto& made : group.makeDevices(style.kubeVersion, style.uuids).slicesFor(name))
    objects.push_back(made);
  return "---\n" + toCompactJson(kube::encodeList(objects)) + '\n';
}

}  // namespace gpuscale::test
