// Rounds a vector of numbers to E2M1, on GPUs that have no instruction for it.
//
// The code of a size s, before rounding, is the least of four lines:
//
//     s       0  0.5  1  1.5  2   3   4   6
//     code    0   1   2   3   4   5   6   7        2s,  s + 2,  s/2 + 4,  7
//
// Each line is added to a power of two whose last place is 1. That rounds it, with ties to even, and leaves the code in
// the sum's lowest bits. Compared as bits, a NaN is above all four, and so saturates.
#pragma once

#include "tilepose/thread/number_vector.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// The codes of |x * factor|, four bits each.
template <class In>
TILEPOSE_DEVICE std::uint32_t e2m1_sizes(const number_vector<In>& x, float factor) {
  constexpr float whole = 0x1p23F;
  std::uint32_t codes = 0;
  std::uint32_t excess = 0;  // what the bits of `whole` add to the codes: a constant
  TILEPOSE_DETAIL_UNROLL
  for (int i = number_vector<In>::count - 1; i >= 0; --i) {
    const float size = ::fabsf(x[i] * factor);
    const auto line = [&](float slope, float start) {
      return bits_of_float(fused_multiply_add(size, slope, whole + start));
    };
    codes = codes * 16 + lesser(lesser(lesser(line(2, 0), line(1, 2)), line(0.5F, 4)), bits_of_float(whole + 7));
    excess = excess * 16 + bits_of_float(whole);
  }
  return codes - excess;
}

/// Each number's sign, as the top bit of four. It is taken from the bits, since widening a NaN may lose it.
template <class In>
TILEPOSE_DEVICE std::uint32_t e2m1_signs(const number_vector<In>& x) {
  constexpr std::uint32_t top_bytes = 0x7351;  // of the halves of two words: first the low ones, then the high ones
  const std::uint32_t low = permute_bytes(x.bits.words[0], x.bits.words[1], top_bytes);
  const std::uint32_t high = permute_bytes(x.bits.words[2], x.bits.words[3], top_bytes);
  constexpr bool halves = sizeof(In) == 2;
  constexpr std::uint32_t signs = halves ? 0x80808080 : 0x8080;
  const std::uint32_t even = permute_bytes(low, high, halves ? 0x5410 : 0x62);
  const std::uint32_t odd = permute_bytes(low, high, halves ? 0x7632 : 0x73);
  return (even >> 4 & signs >> 4) | (odd & signs);
}

/// The whole codes, two at a time. `factor` is a power of two or 0, so the products need no more digits than x has.
template <class In>
TILEPOSE_DEVICE std::uint32_t e2m1_codes_in_pairs(const number_vector<In>& x, float factor) {
  using pairs = float_pairs<paired_cast<In>::format>;
  constexpr float whole = 0x1p7F;
  const auto twice = [](float value) { return (bits_of_float(value) >> 16) * 0x10001; };
  const auto size_codes = [&](std::uint32_t pair) {
    const std::uint32_t sizes = pairs::magnitudes_up_to(pairs::multiply_add(pair, twice(factor), 0), twice(6));
    const auto line = [&](float slope, float start) {
      return pairs::multiply_add(sizes, twice(slope), twice(whole + start));
    };
    return pairs::lesser_bits(pairs::lesser_bits(line(2, 0), line(1, 2)), line(0.5F, 4));
  };
  const auto code_bytes = [&](std::uint32_t a, std::uint32_t b) {  // first the low halves, then the high ones
    return permute_bytes(size_codes(a), size_codes(b), 0x6240) | (pairs::sign_masks(a, b) & 0x08080808);
  };
  const std::uint32_t low = code_bytes(x.bits.words[0], x.bits.words[1]);
  const std::uint32_t high = code_bytes(x.bits.words[2], x.bits.words[3]);
  return permute_bytes(low, high, 0x5410) + 16 * permute_bytes(low, high, 0x7632);
}

/// The codes of x * factor, with the signs of x.
template <bool FactorIsPowerOfTwo, class In>
TILEPOSE_DEVICE std::uint32_t e2m1_codes(const number_vector<In>& x, float factor) {
  if constexpr (has_float_pairs && FactorIsPowerOfTwo && std::is_same_v<In, bfloat16>) {
    return e2m1_codes_in_pairs(x, factor);
  } else {
    return e2m1_sizes(x, factor) | e2m1_signs(x);
  }
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
