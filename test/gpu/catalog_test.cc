#include "gpu/catalog.h"

#include "gpu/accelerators.h"
#include "gpu/device_plugin.h"
#include "kube/names.h"
#include "test/support/inputs.h"

namespace gpuscale::test {
namespace {

kube::StringMap::Entries labelsOf(const char* model) {
  return gpu::featureLabels({gpu::findModel(model).value_or(gpu::Model()), 8});
}

TEST(Catalog, LabelsAreThoseOfFeatureDiscovery) {
  EXPECT_THAT(
      labelsOf("h100-80gb"),
      testing::IsSupersetOf(
          {Pair("nvidia.com/gpu.product", "NVIDIA-H100-80GB-HBM3"),
           Pair("nvidia.com/gpu.memory", "81559"), Pair("nvidia.com/gpu.count", "8"),
           Pair("nvidia.com/gpu.family", "hopper"), Pair("nvidia.com/gpu.compute.major", "9"),
           Pair("nvidia.com/mig.capable", "true")}));
  EXPECT_THAT(labelsOf("T4"), Contains(Pair("nvidia.com/mig.capable", "false")));
  EXPECT_THAT(labelsOf("MI300X"),
              testing::IsSupersetOf({Pair("amd.com/gpu.product-name", "AMD_Instinct_MI300X_OAM"),
                                     Pair("amd.com/gpu.vram", "192G")}));
}

TEST(Catalog, EveryModelGivesValidLabelsAndACountableResource) {
  EXPECT_THAT(gpu::catalog(), SizeIs(14));
  for (const gpu::Model& model : gpu::catalog()) {
    EXPECT_TRUE(kube::isLabelValue(model.name));
    for (const auto& [key, value] : gpu::featureLabels({model, 1})) {
      EXPECT_TRUE(kube::isQualifiedName(key) && kube::isLabelValue(value)) << key << '=' << value;
    }
    EXPECT_EQ(gpu::countCards({{gpu::resourceName(model.vendor), kube::Quantity(3)}}, {}, {}), 3);
  }
}

}  // namespace
}  // namespace gpuscale::test
