// One vector of the numbers that are quantised, and its largest magnitude.
#pragma once

#include "tilepose/numeric/number_formats.hpp"
#include "tilepose/platform/float_pairs.hpp"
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
};

/// Without instructions for them, magnitudes are compared as bits, two 16-bit ones at once. In that order NaNs are the
/// largest. To ignore them, all are raised until the NaNs wrap round and are the least.
template <class In, bool IgnoresNans>
struct magnitudes_as_bits {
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

template <class In, bool IgnoresNans>
struct magnitudes_in_pairs {
  TILEPOSE_DEVICE static std::uint32_t larger(std::uint32_t a, std::uint32_t b) {
    return float_pairs<paired_cast<In>::format>::template larger_magnitudes<IgnoresNans>(a, b);
  }

  TILEPOSE_DEVICE static std::uint32_t largest_in(const number_vector<In>& numbers) {
    const auto& words = numbers.bits.words;
    return larger(larger(words[0], words[1]), larger(words[2], words[3]));
  }

  TILEPOSE_DEVICE static float value_of(std::uint32_t largest) {
    if (IgnoresNans) largest = larger(largest, 0);
    return number_vector<In>{{{larger(largest, largest << 16) & 0x7fff0000}}}[1];
  }
};

/// largest_in(vector) and larger(a, b) give a word in a form of their own, and value_of(word) the magnitude.
template <class In, bool IgnoresNans>
using magnitudes = std::conditional_t<has_float_pairs && sizeof(In) == 2, magnitudes_in_pairs<In, IgnoresNans>,
                                      magnitudes_as_bits<In, IgnoresNans>>;

}  // namespace detail
TILEPOSE_NAMESPACE_END
