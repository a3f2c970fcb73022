#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace gpuscale::cel {

/// What a value or a type is, apart from what it contains.
enum class Kind : std::uint8_t {
  kNull,
  kBool,
  kInt,
  kUint,
  kDouble,
  kString,
  kQuantity,
  kSemver,
  kList,
  kMap,
  kOptional,
  // Only types are of the remaining kinds.
  kObject,
  kDyn,
  kUnbound,
};

constexpr std::string_view nameOf(Kind kind) {
  constexpr std::array<std::string_view, 14> kNames = {
      "null",   "bool", "int", "uint",     "double", "string", "quantity",
      "semver", "list", "map", "optional", "object", "dyn",    "T"};
  return kNames.at(static_cast<std::size_t>(kind));
}

constexpr bool isNumber(Kind kind) {
  return kind == Kind::kInt || kind == Kind::kUint || kind == Kind::kDouble;
}

}  // namespace gpuscale::cel
