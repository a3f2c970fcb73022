#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/integers.h"

namespace gpuscale::kube {

/// A Kubernetes quantity ("500m", "80Gi"), held exactly as a count of billionths.
class Quantity {
 public:
  /// How it is written. It has no bearing on the value.
  enum class Notation : std::uint8_t { kDecimal, kBinary };

  /// What parse() accepts, for messages.
  static constexpr std::string_view kForm = "a quantity such as 4, 500m or 16Gi";

  Quantity() = default;
  explicit Quantity(std::int64_t units, Notation notation = Notation::kDecimal);
  static Quantity fromMilli(std::int64_t milli);

  /// Kubernetes' syntax. As there, a magnitude is rounded up to a billionth and capped at 2^63-1.
  static std::optional<Quantity> parse(std::string_view text);

  /// Whole units and thousandths, rounded away from zero and capped at 2^63-1.
  [[nodiscard]] std::int64_t value() const;
  [[nodiscard]] std::int64_t milliValue() const;

  /// The nearest double, or one next to it.
  [[nodiscard]] double approximate() const;

  [[nodiscard]] Int128 nanos() const { return nanos_; }
  [[nodiscard]] bool isZero() const { return nanos_ == 0; }
  [[nodiscard]] bool isWhole() const;

  /// The canonical form, with the largest suffix that loses nothing.
  [[nodiscard]] std::string toString() const;

  Quantity& operator+=(const Quantity& other);
  Quantity& operator-=(const Quantity& other);
  bool operator==(const Quantity& other) const { return nanos_ == other.nanos_; }
  std::strong_ordering operator<=>(const Quantity& other) const { return nanos_ <=> other.nanos_; }

 private:
  Int128 nanos_ = 0;
  Notation notation_ = Notation::kDecimal;
};

}  // namespace gpuscale::kube
