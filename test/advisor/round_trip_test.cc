// Groups make nodes, and those are imported as the same groups.

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "base/document/writer.h"
#include "base/random.h"
#include "gpu/mig_config.h"
#include "kube/codec/codec.h"
#include "test/advisor/imported.h"
#include "test/support/control_plane.h"

namespace gpuscale::test {
namespace {

/// A node of `group` and its slices.
std::vector<kube::ObjectPtr> objectsOfNode(const provider::NodeGroup& group, std::int64_t number,
                                           kube::Version version = {}) {
  const kwok::NodeStyle style{.kubeVersion = version};
  std::vector<kube::ObjectPtr> objects = {group.makeNode(number, style, Time())};
  for (const auto& slice :
       group.makeDevices(version, style.uuids).slicesFor(group.nodeName(number)))
    objects.push_back(slice);
  return objects;
}

void expectSameNodes(const provider::NodeGroups& original, const Imported& imported) {
  ASSERT_EQ(imported.file.groups.size(), original.groups.size()) << imported.text;
  for (const provider::NodeGroup& group : original.groups) {
    EXPECT_EQ(toYaml(kube::encodeList(objectsOfNode(imported.file.named(group.name), 0))),
              toYaml(kube::encodeList(objectsOfNode(group, 0))));
    EXPECT_EQ(imported.file.named(group.name).cards.has_value(), group.cards.has_value())
        << imported.text;
  }
}

/// Static profiles that a card of `model` has room for: several if `mayMix`.
std::string randomProfiles(const gpu::Model& model, bool mayMix, Random& random) {
  const std::span<const gpu::MigProfile> profiles = gpu::migProfilesOf(model.name);
  std::map<std::string, std::size_t> counts;
  if (mayMix && random.chance(0.5)) {
    for (const gpu::MigInstance& instance : gpu::migConfigOf(model, "all-balanced").instances)
      ++counts[instance.profile->name];
  } else {
    const gpu::MigProfile& profile = profiles[random.below(profiles.size())];
    counts[profile.name] = 1 + random.below(gpu::maxInstancesOf(profile, profiles));
  }
  std::string text;
  for (const auto& [name, count] : counts) text += fmt::format("{}: {}, ", name, count);
  return "profiles: {" + text + "}";
}

std::string randomGpu(Random& random) {
  const gpu::Model& model = gpu::catalog()[random.below(gpu::catalog().size())];
  const std::string count = fmt::format("count: {}", 1 + random.below(8));
  const std::string cards = fmt::format("model: {}, {}", model.name, count);
  if (model.vendor != gpu::Vendor::kNvidia)
    return cards + (model.vendor == gpu::Vendor::kAmd && random.chance(0.5) ? ", expose: dra" : "");
  std::vector<std::string> forms = {cards,
                                    cards + ", timeSlices: 3",
                                    cards + ", memory: 20Gi, expose: dra",
                                    cards + ", expose: volcano",
                                    cards + ", expose: volcano-vgpu",
                                    count + ", product: Foo X1, memory: 24Gi, expose: dra"};
  if (!gpu::migProfilesOf(model.name).empty()) {
    const std::string one = randomProfiles(model, false, random);
    const std::string any = randomProfiles(model, true, random);
    forms.insert(forms.end(), {cards + ", mig: {strategy: single, " + one + "}",
                               cards + ", mig: {strategy: mixed, " + any + "}",
                               cards + ", timeSlices: 2, mig: {" + any + "}",
                               cards + ", expose: dra, mig: {" + any + "}",
                               cards + ", expose: dra, mig: {strategy: dynamic}"});
  }
  return forms[random.below(forms.size())];
}

std::string randomGroup(const std::string& name, Random& random) {
  const std::size_t cpu = 1 + random.below(128);
  const std::size_t memory = 1024 + random.below(1'000'000);
  std::string text =
      fmt::format("- {{name: {}, maxSize: 9, resources: {{cpu: {}, memory: {}Mi{}}}", name, cpu,
                  memory, random.chance(0.3) ? ", pods: 58, rdma/hca: 2" : "");
  if (random.chance(0.5)) text += ", reserved: {cpu: 250m, memory: 700Mi}";
  if (random.chance(0.5)) text += ", labels: {team: '007', kubernetes.io/arch: arm64, role: ''}";
  if (random.chance(0.5))
    text += ", taints: [{key: b, effect: NoExecute}, {key: a, value: 'on', effect: NoSchedule}]";
  if (random.chance(0.3)) text += ", zones: [a, b]";
  if (random.chance(0.9)) text += ", gpu: {" + randomGpu(random) + "}";
  return text + "}\n";
}

TEST(RoundTrip, RandomGroupsComeBackFromTheirNodes) {
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    Random random(seed);
    std::string list;
    for (const char* name : {"one", "two", "three"}) list += randomGroup(name, random);
    SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, list));
    const provider::NodeGroups original = groupsOf(list);
    const kube::Version version{random.chance(0.5) ? 34 : 36};
    std::vector<std::string> dumps;
    for (const provider::NodeGroup& group : original.groups) {
      for (const std::int64_t number : {3, 12})
        dumps.push_back(toJson(kube::encodeList(objectsOfNode(group, number, version))));
    }
    expectSameNodes(original, Imported(dumps));
    if (HasFailure()) return;
  }
}

TEST(RoundTrip, ANodeThatGpuDoesNotGiveExactlyLosesNothing) {
  provider::NodeGroup real =
      groupsOf(
          "- {name: real, maxSize: 1, resources: {cpu: 8, memory: 8Gi}, gpu: {model: H100-80GB, "
          "count: 2, expose: dra, mig: {strategy: dynamic}}}")
          .groups.at(0);
  real.cards.reset();
  real.pools.at(0).content.devices.at(0).attributes["addressingMode"].text = "HMM";
  const auto dumpOf = [](const provider::NodeGroup& group) {
    return toJson(kube::encodeList(objectsOfNode(group, 5)));
  };
  expectSameNodes({.groups = {real}}, Imported({dumpOf(real)}));

  real = groupsOf(
             "- {name: real, maxSize: 1, resources: {cpu: 8, memory: 8Gi}, gpu: {model: T4, count: "
             "2}}")
             .groups.at(0);
  real.cards.reset();
  real.hardware.meta.labels.erase("nvidia.com/vgpu.present");
  expectSameNodes({.groups = {real}}, Imported({dumpOf(real)}));
}

using LiveImport = Live;

TEST_F(LiveImport, NodesOfARealControlPlaneComeBackAsTheirGroups) {
  std::string list;  // With the beta labels, which the controller manager adds to any node.
  for (const auto& [name, cards] :
       {std::pair("plugin", "model: L4, count: 4"),
        {"mig",
         "model: A100-40GB, count: 2, mig: {strategy: mixed, profiles: {1g.5gb: 3, 3g.20gb: 1}}"},
        {"whole", "model: T4, count: 2, expose: dra"},
        {"static", "model: A30, count: 2, expose: dra, mig: {profiles: {2g.12gb: 2}}"},
        {"dynamic", "model: H100-80GB, count: 2, expose: dra, mig: {strategy: dynamic}"}}) {
    list += fmt::format(
        "- {{name: {}, minSize: 2, maxSize: 2, resources: {{cpu: 32, memory: 128Gi}}, reserved: "
        "{{cpu: 500m}}, "
        "labels: {{team: ml, beta.kubernetes.io/arch: amd64, beta.kubernetes.io/os: linux}}, "
        "taints: [{{key: gpu, effect: NoSchedule}}], gpu: {{{}}}}}\n",
        name, cards);
  }
  const Daemon daemon(
      {"--kubeconfig", plane().kubeconfig(), "-g", files().write("groups.yaml", groupFile(list))});
  ASSERT_TRUE(eventually([&] {
    const auto nodes = plane().list<kube::Node>(kube::Kind::kNode);
    return nodes.size() == 10 && std::ranges::none_of(nodes, [](const kube::NodePtr& node) {
             return node->hasTaint(kwok::kDevicesPendingTaint);
           });
  }));
  for (const char* accept : {"Accept: application/json", "Accept: application/yaml"}) {
    expectSameNodes(
        groupsOf(list),
        Imported({plane().request("GET", "/api/v1/nodes", "", accept),
                  plane().request("GET", "/apis/resource.k8s.io/v1/resourceslices", "", accept)}));
  }
}

}  // namespace
}  // namespace gpuscale::test
