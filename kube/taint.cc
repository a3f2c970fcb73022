#include "kube/taint.h"

#include <algorithm>

namespace gpuscale::kube {

std::string Taint::toString() const {
  return key + (value.empty() ? "" : "=") + value + ':' + effect;
}

bool tolerates(std::span<const Toleration> tolerations, const Taint& taint) {
  return std::ranges::any_of(tolerations, [&](const Toleration& toleration) {
    return (toleration.effect.empty() || toleration.effect == taint.effect) &&
           (toleration.key.empty() || toleration.key == taint.key) &&
           (toleration.anyValue || toleration.value == taint.value);
  });
}

const Taint* firstRepelling(std::span<const Taint> taints,
                            std::span<const Toleration> tolerations) {
  for (const Taint& taint : taints) {
    if ((taint.effect == kNoSchedule || taint.effect == kNoExecute) &&
        !tolerates(tolerations, taint))
      return &taint;
  }
  return nullptr;
}

}  // namespace gpuscale::kube
