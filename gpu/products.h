#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "gpu/catalog.h"

namespace gpuscale::gpu {

/// The catalog's NVIDIA card that a product's name speaks of, however it is spelled: "Tesla-V100",
/// "NVIDIA A100 80GB PCIe". Of a card that comes in several sizes, it is the size in the name, or
/// else the one nearest to `memoryMib`.
std::optional<Model> matchProduct(std::string_view product, std::int64_t memoryMib = 0);

}  // namespace gpuscale::gpu
