#include "gpu/products.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"

namespace gpuscale::gpu {
namespace {

std::vector<std::string> wordsOf(std::string_view name) {
  std::string text = toLower(name);
  std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  return split(text, ' ');
}

}  // namespace

std::optional<Model> matchProduct(std::string_view product, std::int64_t memoryMib) {
  const std::vector<std::string> words = wordsOf(product);
  const auto isNamed = [&](const std::string& word) { return std::ranges::count(words, word) > 0; };
  const auto distanceTo = [&](const Model& model) {
    return std::pair(!isNamed(wordsOf(model.name).back()), std::abs(model.memoryMib - memoryMib));
  };
  std::optional<Model> best;
  for (const Model& model : catalog()) {
    if (model.vendor != Vendor::kNvidia || !isNamed(wordsOf(model.name).front())) continue;
    if (!best || distanceTo(model) < distanceTo(*best)) best = model;
  }
  return best;
}

}  // namespace gpuscale::gpu
