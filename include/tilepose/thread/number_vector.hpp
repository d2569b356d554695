// What quantising does to one vector of the input: it finds the largest magnitude, and it encodes.
#pragma once

#include "tilepose/numeric/recipes.hpp"
#include "tilepose/thread/cast_vector.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

template <class In>
struct number_vector {
  static constexpr int count = widest_access / sizeof(In);

  packet<widest_access> bits;

  TILEPOSE_DEVICE float operator[](int i) const {
    if constexpr (std::is_same_v<In, bfloat16>) {  // nvcc would shift the odd ones down and up again
      return float_of_bits(i % 2 == 0 ? bits.words[i / 2] << 16 : bits.words[i / 2] & 0xffff0000U);
    } else {
      return static_cast<float>(from_packet<In>(get_part<sizeof(In)>(bits, i)));
    }
  }

  /// From the bits, since widening a 16-bit NaN may lose its sign.
  [[nodiscard]] TILEPOSE_DEVICE std::uint32_t sign_of(int i) const {
    return get_part<sizeof(In)>(bits, i).words[0] >> (8 * sizeof(In) - 1);
  }
};

/// Magnitudes are compared as bits, two 16-bit ones at once. In that order NaNs are the largest. To ignore them, all
/// are raised until the NaNs wrap round and are the least.
template <class In, bool IgnoresNans>
struct magnitudes {
  static constexpr bool packed = sizeof(In) == 2;
  static constexpr std::uint32_t each = packed ? 0x10001 : 1;
  static constexpr std::uint32_t mask = packed ? 0x7fff : 0x7fffffff;
  static constexpr std::uint32_t infinity = !packed ? 0x7f800000 : std::is_same_v<In, float16> ? 0x7c00 : 0x7f80;
  static constexpr std::uint32_t raise = IgnoresNans ? mask - infinity : 0;

  TILEPOSE_DEVICE static std::uint32_t larger(std::uint32_t a, std::uint32_t b) {
    return packed ? larger_halves(a, b) : greater(a, b);
  }

  TILEPOSE_DEVICE static std::uint32_t largest_in(const number_vector<In>& numbers) {
    const auto word = [&](int w) { return ((numbers.bits.words[w] & mask * each) + raise * each) & mask * each; };
    return larger(larger(larger(word(0), word(1)), word(2)), word(3));
  }

  TILEPOSE_DEVICE static float value_of(std::uint32_t largest) {
    if (packed) largest = greater(largest >> 16, largest & mask);
    return number_vector<In>{{{greater(largest, raise) - raise}}}[0];
  }
};

/// The E2M1 codes of x * factor, to nearest with ties to even, with the sign of x. A NaN gives a zero.
///
/// The code rises by 4 from 0 to 2, by 2 from there to 4, and by 1 from there to 6. Added to 2^23, each ramp is rounded
/// to a whole number. At most one is part of the way up, and those below it add up to an even number.
template <class In>
TILEPOSE_DEVICE std::uint32_t e2m1_codes(const number_vector<In>& x, float factor) {
  constexpr float whole = 0x1p23F;
  std::uint32_t codes = 0;
  std::uint32_t excess = 0;  // what the bits of 2^23 add to the codes: a constant
  TILEPOSE_DETAIL_UNROLL
  for (int i = number_vector<In>::count - 1; i >= 0; --i) {
    const float size = ::fabsf(x[i] * factor);
    const auto ramp = [&](float start) { return saturated(fused_multiply_add(size, 0.5F, -start / 2)); };
    const float code = fused_multiply_add(ramp(2), 2.0F, fused_multiply_add(ramp(0), 4.0F, whole)) + ramp(4);
    codes = (codes << 1 | x.sign_of(i)) * 8 + bits_of_float(code);
    excess = excess * 16 + bits_of_float(whole);
  }
  return codes - excess;
}

template <class Element, class In>
using code_vector = unit<number_vector<In>::count / numbers_in<Element>>;

template <class Element, class In>
TILEPOSE_DEVICE code_vector<Element, In> encode(const number_vector<In>& x, float factor) {
  using codes = code_vector<Element, In>;
  if constexpr (numbers_in<Element> == 2) {
    return from_packet<codes>({{e2m1_codes(x, factor)}});
  } else {
    return from_packet<codes>(cast_vector<Element, number_vector<In>::count>([&](int i) { return x[i] * factor; }));
  }
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
