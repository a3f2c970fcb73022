#include "gpu/cards.h"

#include <array>

#include <fmt/format.h>
#include <openssl/sha.h>

namespace gpuscale::gpu {

DriverVersion driverFor(const Model& model) {
  // The 470 branch was the last to drive Kepler cards.
  if (model.family == "kepler") return {"470", "256", "02", "11", "4"};
  return {"580", "105", "08", "13", "0"};
}

std::string uuidFor(std::string_view name) {
  std::vector<unsigned char> input(16);
  input.insert(input.end(), name.begin(), name.end());
  std::array<unsigned char, SHA_DIGEST_LENGTH> hash{};
  SHA1(input.data(), input.size(), hash.data());
  hash[6] = (hash[6] & 0x0fU) | 0x50U;  // The version,
  hash[8] = (hash[8] & 0x3fU) | 0x80U;  // and the variant.
  std::string text = fmt::format("{:02x}", fmt::join(hash.begin(), hash.begin() + 16, ""));
  for (const std::size_t dash : {8, 13, 18, 23}) text.insert(dash, 1, '-');
  return text;
}

std::string cardUuid(std::string_view nodeName, std::int64_t index) {
  return "GPU-" + uuidFor(fmt::format("{}-{}", nodeName, index));
}

std::string pciBusId(std::int64_t index) {
  constexpr std::int64_t kCardsPerDomain = 8;
  return fmt::format("{:04x}:{:x}0:00.0", index / kCardsPerDomain, 1 + (index % kCardsPerDomain));
}

}  // namespace gpuscale::gpu
