#include "kube/quantity.h"

#include <algorithm>
#include <array>
#include <limits>

#include <fmt/format.h>

#include "base/text.h"

namespace gpuscale::kube {
namespace {

constexpr Int128 kNanosPerUnit = 1'000'000'000;
constexpr Int128 kNanosPerMilli = 1'000'000;
constexpr std::int64_t kMaxValue = std::numeric_limits<std::int64_t>::max();
constexpr Int128 kMaxNanos = kMaxValue * kNanosPerUnit;

/// From 10^-9 in steps of 1000, and from 1 in steps of 1024.
constexpr std::array<std::string_view, 10> kDecimalSuffixes = {"n", "u", "m", "",  "k",
                                                               "M", "G", "T", "P", "E"};
constexpr std::array<std::string_view, 7> kBinarySuffixes = {"",   "Ki", "Mi", "Gi",
                                                             "Ti", "Pi", "Ei"};

/// The factor 10^tens * 1024^kibis.
struct Scale {
  std::int64_t tens = 0;
  std::int64_t kibis = 0;
};

std::optional<Scale> parseSuffix(std::string_view suffix) {
  if (const auto* at = std::ranges::find(kDecimalSuffixes, suffix); at != kDecimalSuffixes.end()) {
    return Scale{.tens = (3 * (at - kDecimalSuffixes.begin())) - 9};
  }
  if (const auto* at = std::ranges::find(kBinarySuffixes, suffix); at != kBinarySuffixes.end()) {
    return Scale{.kibis = at - kBinarySuffixes.begin()};
  }
  if (suffix.front() != 'e' && suffix.front() != 'E') return std::nullopt;
  suffix.remove_prefix(1);
  if (suffix.find_first_not_of("+-0123456789") != std::string_view::npos) return std::nullopt;
  const auto exponent = parseInteger(suffix);
  if (!exponent || *exponent < -1'000'000 || *exponent > 1'000'000) return std::nullopt;
  return Scale{.tens = *exponent};
}

/// Long multiplication, as the digits may outnumber those of any integer type.
void multiplyDigits(std::string& digits, int factor) {
  int carry = 0;
  for (std::size_t i = digits.size(); i-- > 0;) {
    carry += (digits[i] - '0') * factor;
    digits[i] = static_cast<char>('0' + (carry % 10));
    carry /= 10;
  }
  if (carry > 0) digits.insert(0, std::to_string(carry));
}

/// digits * 10^shift, rounded up and capped.
Int128 shifted(std::string_view digits, std::int64_t shift) {
  const auto length = std::ssize(digits);
  const std::int64_t whole = std::max<std::int64_t>(length + shift, 0);
  Int128 result = 0;
  for (std::int64_t i = 0; i < whole && (i < length || result > 0); ++i) {
    result = (result * 10) + (i < length ? digits[i] - '0' : 0);
    if (result >= kMaxNanos) return kMaxNanos;
  }
  const bool hasRest = digits.find_first_not_of('0', whole) != std::string_view::npos;
  return result + (hasRest ? 1 : 0);
}

std::int64_t inUnitsOf(Int128 nanos, Int128 unit) {
  const auto magnitude = static_cast<std::int64_t>(
      std::min<Int128>(divideUp(nanos < 0 ? -nanos : nanos, unit), kMaxValue));
  return nanos < 0 ? -magnitude : magnitude;
}

template <std::size_t kCount>
std::string withLargestSuffix(Int128 number, int step,
                              const std::array<std::string_view, kCount>& suffixes) {
  std::size_t index = 0;
  for (; index + 1 < kCount && number % step == 0; ++index) number /= step;
  return fmt::format("{}{}", number, suffixes.at(index));
}

}  // namespace

Quantity::Quantity(std::int64_t units, Notation notation)
    : nanos_(units * kNanosPerUnit), notation_(notation) {}

Quantity Quantity::fromMilli(std::int64_t milli) {
  Quantity quantity;
  quantity.nanos_ = milli * kNanosPerMilli;
  return quantity;
}

std::optional<Quantity> Quantity::parse(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  std::string digits(text.substr(0, text.find_first_not_of("0123456789.")));
  std::optional<Scale> scale = parseSuffix(text.substr(digits.size()));
  if (!scale) return std::nullopt;
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    scale->tens -= static_cast<std::int64_t>(digits.size() - point);
  }
  if (digits.empty() || digits.find('.') != std::string::npos) return std::nullopt;
  for (int i = 0; i < scale->kibis; ++i) multiplyDigits(digits, 1024);

  Quantity quantity;
  quantity.nanos_ = shifted(digits, scale->tens + 9) * (negative ? -1 : 1);
  quantity.notation_ = scale->kibis > 0 ? Notation::kBinary : Notation::kDecimal;
  return quantity;
}

std::int64_t Quantity::value() const {
  return inUnitsOf(nanos_, kNanosPerUnit);
}

std::int64_t Quantity::milliValue() const {
  return inUnitsOf(nanos_, kNanosPerMilli);
}

double Quantity::approximate() const {
  return static_cast<double>(static_cast<long double>(nanos_) / kNanosPerUnit);
}

bool Quantity::isWhole() const {
  return nanos_ % kNanosPerUnit == 0;
}

std::string Quantity::toString() const {
  if (isZero()) return "0";
  if (notation_ == Notation::kBinary && isWhole() && (value() >= 1024 || value() <= -1024)) {
    return withLargestSuffix(nanos_ / kNanosPerUnit, 1024, kBinarySuffixes);
  }
  return withLargestSuffix(nanos_, 1000, kDecimalSuffixes);
}

Quantity& Quantity::operator+=(const Quantity& other) {
  if (isZero()) notation_ = other.notation_;
  nanos_ += other.nanos_;
  return *this;
}

Quantity& Quantity::operator-=(const Quantity& other) {
  nanos_ -= other.nanos_;
  return *this;
}

}  // namespace gpuscale::kube
