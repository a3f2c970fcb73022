#pragma once

namespace gpuscale {

/// Wide enough for the product of two resource amounts.
__extension__ using Int128 = __int128;

/// `dividend / divisor`, rounded up. Both are positive, or the dividend is zero.
template <typename T>
constexpr T divideUp(T dividend, T divisor) {
  return (dividend / divisor) + (dividend % divisor != 0 ? 1 : 0);
}

}  // namespace gpuscale
