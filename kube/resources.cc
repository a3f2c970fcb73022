#include "kube/resources.h"

#include <algorithm>

namespace gpuscale::kube {

bool isExtendedResource(std::string_view name) {
  return name.find('/') != std::string_view::npos &&
         name.find("kubernetes.io/") == std::string_view::npos;
}

bool isHugePages(std::string_view name) {
  return name.starts_with("hugepages-");
}

Quantity quantityOf(const ResourceList& list, std::string_view name) {
  const auto found = list.find(name);
  return found == list.end() ? Quantity() : found->second;
}

void addTo(ResourceList& total, const ResourceList& other) {
  for (const auto& [name, quantity] : other) total[name] += quantity;
}

void raiseTo(ResourceList& total, const ResourceList& other) {
  for (const auto& [name, quantity] : other) {
    Quantity& held = total[name];
    held = std::max(held, quantity);
  }
}

std::int64_t toAmount(std::string_view name, const Quantity& quantity) {
  return name == kCpu ? quantity.milliValue() : quantity.value();
}

std::string formatAmount(std::string_view name, std::int64_t amount) {
  if (name == kCpu) return Quantity::fromMilli(amount).toString();
  if (name != kMemory && name != kEphemeralStorage && !isHugePages(name)) {
    return std::to_string(amount);
  }
  const std::string binary = Quantity(amount, Quantity::Notation::kBinary).toString();
  const std::string decimal = Quantity(amount).toString();
  return decimal.size() < binary.size() ? decimal : binary;
}

}  // namespace gpuscale::kube
