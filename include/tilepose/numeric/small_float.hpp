// Conversions between float and the 16- and 8-bit formats. number_formats.hpp gives the types their public names.
#pragma once

#include <cstdint>

#include "tilepose/core/bits.hpp"
#include "tilepose/platform/convert.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

TILEPOSE_HOST_DEVICE std::uint32_t bits_of_float(float x) { return reinterpret_bits<std::uint32_t>(x); }
TILEPOSE_HOST_DEVICE float float_of_bits(std::uint32_t bits) { return reinterpret_bits<float>(bits); }

struct format_rules {
  std::uint32_t sign_bit;
  int mantissa_bits;
  int bias;
  std::uint32_t largest;  ///< The code of the largest finite value.
  bool has_infinity;      ///< If so, its code follows `largest`. Any higher code is a NaN.
  std::uint32_t nan;      ///< The NaN that conversions give. Where it equals `sign_bit` there is no -0.
};

TILEPOSE_HOST_DEVICE constexpr format_rules rules_of(number_format format) {
  switch (format) {
    case number_format::half:
      return {0x8000, 10, 15, 0x7bff, true, 0x7fff};
    case number_format::bfloat:
      return {0x8000, 7, 127, 0x7f7f, true, 0x7fff};
    case number_format::e4m3:
      return {0x80, 3, 7, 0x7e, false, 0x7f};
    case number_format::e5m2:
      return {0x80, 2, 15, 0x7b, true, 0x7f};
    case number_format::e4m3_fnuz:
      return {0x80, 3, 8, 0x7f, false, 0x80};
    default:
      return {0x80, 2, 16, 0x7f, false, 0x80};
  }
}

/// Rounds to nearest, ties to even. 16-bit formats overflow to infinity; 8-bit formats saturate.
template <number_format Format>
TILEPOSE_HOST_DEVICE std::uint32_t narrow_in_software(float x) {
  constexpr format_rules rules = rules_of(Format);
  constexpr std::uint32_t too_large = rules.sign_bit == 0x80 ? rules.largest : rules.largest + 1;
  const std::uint32_t bits = bits_of_float(x);
  const std::uint32_t magnitude = bits & 0x7fffffffU;
  if (magnitude > 0x7f800000U) return rules.nan;

  // Exponent and mantissa are rounded as one integer, so a carry moves into the exponent by itself.
  // A result below the format's normal range keeps only its significand, and loses more bits of it.
  const int float_exponent = magnitude < 0x800000U ? 1 : static_cast<int>(magnitude >> 23);
  const int exponent = float_exponent - 127 + rules.bias;
  const int removed_exponent = exponent < 1 ? float_exponent - 1 : 127 - rules.bias;
  const std::uint32_t unrounded = magnitude - (static_cast<std::uint32_t>(removed_exponent) << 23);
  const int lost_bits = 23 - rules.mantissa_bits + (exponent < 1 ? 1 - exponent : 0);
  const int shift = lost_bits < 25 ? lost_bits : 25;
  const std::uint32_t rounded = (unrounded + (1U << (shift - 1)) - 1 + ((unrounded >> shift) & 1)) >> shift;

  const std::uint32_t code = rounded < too_large ? rounded : too_large;
  const bool negative = bits != magnitude && (code != 0 || rules.nan != rules.sign_bit);
  return negative ? code | rules.sign_bit : code;
}

/// Exact: a float holds every value of every format.
template <number_format Format>
TILEPOSE_HOST_DEVICE float widen_in_software(std::uint32_t bits) {
  if constexpr (Format == number_format::bfloat) {
    return float_of_bits(bits << 16);
  } else {
    constexpr format_rules rules = rules_of(Format);
    constexpr std::uint32_t rebias = static_cast<std::uint32_t>(127 - rules.bias) << 23;
    const std::uint32_t code = bits & (rules.sign_bit - 1);
    const std::uint32_t sign = bits == code ? 0 : 0x80000000U;
    if (rules.has_infinity && code == rules.largest + 1) return float_of_bits(sign | 0x7f800000U);
    if (bits == rules.nan || code > rules.largest) return float_of_bits(0x7fffffffU);
    if (code >> rules.mantissa_bits != 0) return float_of_bits(sign | ((code << (23 - rules.mantissa_bits)) + rebias));
    const float smallest = float_of_bits(static_cast<std::uint32_t>(128 - rules.bias - rules.mantissa_bits) << 23);
    return float_of_bits(sign | bits_of_float(static_cast<float>(code) * smallest));
  }
}

/// What a conversion makes of a value past the largest finite one.
enum class overflow { as_usual, to_infinity };

/// A trivial type with explicit conversions to and from float, and no arithmetic.
template <number_format Format, class Bits, overflow Overflow = overflow::as_usual>
struct small_float {
  Bits bits;

  small_float() = default;

  TILEPOSE_HOST_DEVICE explicit small_float(float x) : bits(narrow(x)) {}

  template <overflow Other>
  TILEPOSE_HOST_DEVICE explicit small_float(small_float<Format, Bits, Other> same_encoding)
      : bits(same_encoding.bits) {}

  TILEPOSE_HOST_DEVICE explicit operator float() const {
    float x = 0;
    return widen_in_hardware<Format>(bits, x) ? x : widen_in_software<Format>(bits);
  }

 private:
  static TILEPOSE_HOST_DEVICE Bits narrow(float x) {
    std::uint16_t code = 0;
    if (!narrow_in_hardware<Format>(x, code)) code = static_cast<std::uint16_t>(narrow_in_software<Format>(x));
    if constexpr (Overflow == overflow::to_infinity) {
      static_assert(Format == number_format::e5m2);
      constexpr float halfway_past_largest = 61440;
      if (x >= halfway_past_largest || x <= -halfway_past_largest) ++code;  // from the largest value to infinity
    }
    return static_cast<Bits>(code);
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
