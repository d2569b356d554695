// Integer helpers for both sides, and division by a number that the host knows before the launch.
#pragma once

#include <cstdint>

#include "tilepose/platform/platform.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

template <class T>
struct same_type {
  using type = T;
};
/// A parameter of this type takes no part in deduction.
template <class T>
using same_as = typename same_type<T>::type;

template <class T>
TILEPOSE_HOST_DEVICE constexpr T lesser(T a, same_as<T> b) {
  return b < a ? b : a;
}
template <class T>
TILEPOSE_HOST_DEVICE constexpr T greater(T a, same_as<T> b) {
  return a < b ? b : a;
}
template <class T>
TILEPOSE_HOST_DEVICE constexpr T magnitude(T value) {
  return value < 0 ? -value : value;
}
template <class T>
TILEPOSE_HOST_DEVICE constexpr T divide_up(T value, same_as<T> divisor) {
  return (value + divisor - 1) / divisor;
}
template <class T>
TILEPOSE_HOST_DEVICE constexpr T round_up(T value, same_as<T> multiple) {
  return divide_up(value, multiple) * multiple;
}
/// Limited to 0 to `most`. Taken in halves, that needs half the instructions.
TILEPOSE_HOST_DEVICE constexpr int clipped(std::int64_t value, int most) {
  const auto high = static_cast<std::int32_t>(value >> 32);
  const auto size = static_cast<std::uint32_t>(high == 0 ? static_cast<std::int32_t>(value) : ~(high >> 31));
  return static_cast<int>(lesser<std::uint32_t>(size, most));
}
TILEPOSE_HOST_DEVICE constexpr bool is_power_of_two(std::uint64_t value) {
  return value != 0 && (value & (value - 1)) == 0;
}

/// `value` is not 0.
constexpr int floor_log2(std::uint64_t value) { return 63 - __builtin_clzll(value); }

/// The largest power of two, up to the power of two `limit`, that divides `value`.
TILEPOSE_HOST_DEVICE constexpr int alignment_of(std::uint64_t value, int limit) {
  value |= static_cast<std::uint64_t>(limit);
  return static_cast<int>(value & (~value + 1));
}

TILEPOSE_HOST_DEVICE std::uintptr_t address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

/// Divides numbers below 2^31 by a multiplication and a shift.
struct fast_divisor {
  std::uint32_t value;
  std::uint32_t multiplier;
  std::uint32_t shift;

  /// `divisor` is 1 to 2^31 - 1.
  static constexpr fast_divisor of(std::int64_t divisor) {
    const auto wide = static_cast<std::uint64_t>(divisor);
    const std::uint32_t bits = wide == 1 ? 0 : floor_log2(wide - 1) + 1;
    const std::uint64_t multiplier =
        is_power_of_two(wide) ? 1U << 31 : divide_up(std::uint64_t{1} << (31 + bits), wide);
    return {static_cast<std::uint32_t>(wide), static_cast<std::uint32_t>(multiplier), bits};
  }

  [[nodiscard]] TILEPOSE_HOST_DEVICE constexpr std::uint32_t quotient(std::uint32_t n) const {
    return static_cast<std::uint32_t>(std::uint64_t{n + n} * multiplier >> 32) >> shift;
  }

  /// Removes the lowest digit of a mixed-radix number and returns it.
  TILEPOSE_HOST_DEVICE constexpr std::uint32_t take_digit(std::uint32_t& n) const {
    const std::uint32_t whole = n;
    n = quotient(whole);
    return whole - n * value;
  }
};

/// A fast_divisor in less room. It works its shift out at each use.
struct compact_divisor {
  std::uint32_t value;
  std::uint32_t multiplier;

  static constexpr compact_divisor of(std::int64_t divisor) {
    const fast_divisor whole = fast_divisor::of(divisor);
    return {whole.value, whole.multiplier};
  }

  TILEPOSE_HOST_DEVICE std::uint32_t take_digit(std::uint32_t& n) const {
    const auto shift = static_cast<std::uint32_t>(31 - __builtin_clz(2 * value - 1));
    return fast_divisor{value, multiplier, shift}.take_digit(n);
  }
};

/// The same without the shift, where the divisor times the number stays below 2^31.
struct short_divisor {
  std::uint32_t value;
  std::uint32_t multiplier;

  static constexpr short_divisor of(std::uint32_t divisor) { return {divisor, divide_up(1U << 31, divisor)}; }

  TILEPOSE_HOST_DEVICE std::uint32_t take_digit(std::uint32_t& n) const {
    expect_in_range(std::uint64_t{n} * value < 1U << 31, "the dividend of a short divisor");
    const std::uint32_t whole = n;
    n = static_cast<std::uint32_t>(std::uint64_t{n + n} * multiplier >> 32);
    return whole - n * value;
  }
};

/// One digit of a mixed-radix number: n / weight % radix.
struct digit_selector {
  fast_divisor weight;
  fast_divisor radix;

  static constexpr digit_selector of(std::int64_t weight, std::int64_t radix) {
    return {fast_divisor::of(weight), fast_divisor::of(radix)};
  }

  TILEPOSE_HOST_DEVICE constexpr std::uint32_t operator()(std::uint32_t n) const {
    n = weight.quotient(n);
    return radix.take_digit(n);
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
