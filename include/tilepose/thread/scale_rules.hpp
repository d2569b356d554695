// Each recipe's way from a block's largest magnitude to its scale.
#pragma once

#include "tilepose/numeric/recipes.hpp"
#include "tilepose/thread/packet.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

inline constexpr float largest_float = 0x1.fffffep127F;
inline constexpr std::uint32_t fraction_bits = 0x7fffff;

template <class Element>
inline constexpr float largest_number = 57344;
template <>
inline constexpr float largest_number<float8_e4m3> = 448;
template <>
inline constexpr float largest_number<float8_e4m3_fnuz> = 240;
template <>
inline constexpr float largest_number<float4_e2m1x2> = 6;

/// A positive number, limited to the largest float. A NaN stays one.
TILEPOSE_DEVICE float limited(float x) { return lesser(x, largest_float); }

/// What takes `amax` to `target`, or 1 if it is 0, infinite or a NaN.
TILEPOSE_DEVICE float factor_to(float target, float amax) {
  return limited(divided(target, amax > 0 && amax <= largest_float ? amax : target));
}

TILEPOSE_DEVICE float load_float(const float* address) { return from_packet<float>(load_packet<4>(address)); }

struct block_scale {
  std::uint32_t bits;  // as it is stored
  float factor;        // for the block's numbers
};

template <class Recipe>
struct recipe_with_float {
  Recipe recipe;
  float value;
};

/// Loads the float that a recipe reads, if any. It is not used yet, so that a tile's loads need not wait for it.
template <class Recipe>
TILEPOSE_DEVICE const Recipe& fetched(const Recipe& given) {
  return given;  // NOLINT(bugprone-return-const-ref-from-parameter): on AMD, a copy would go through scratch memory
}
template <class Element>
TILEPOSE_DEVICE auto fetched(const recipe::per_tensor<Element>& given) {  // a pass for amax alone needs no scale
  return recipe_with_float<recipe::per_tensor<Element>>{given, given.scale != nullptr ? load_float(given.scale) : 1};
}
TILEPOSE_DEVICE recipe_with_float<recipe::nvfp4> fetched(const recipe::nvfp4& given) {
  return {given, load_float(given.amax)};
}

/// Each thread makes one from fetched(recipe). rule(amax) is called once for each block, and write_totals() once in
/// all.
template <class Recipe>
struct scale_rule;

template <class Element>
struct scale_rule<recipe::per_tensor<Element>> {
  static constexpr bool ignores_nans = true, gives_powers_of_two = false;

  recipe::per_tensor<Element> given;
  float scale;

  TILEPOSE_DEVICE explicit scale_rule(const recipe_with_float<recipe::per_tensor<Element>>& with_scale)
      : given(with_scale.recipe), scale(with_scale.value) {}

  TILEPOSE_DEVICE block_scale operator()(float amax) const {
    if (given.amax != nullptr) {  // floats that are not negative have the order of their bits
      note_access(access::global_write, given.amax, sizeof(float));
      atomicMax(reinterpret_cast<int*>(given.amax), reinterpret_bits<int>(amax));
    }
    return {0, scale};
  }

  TILEPOSE_DEVICE void write_totals() const {
    if (given.tensor_scale != nullptr) store_packet(given.tensor_scale, to_packet(reciprocal(scale)));
  }
};

template <class Element, int Rows, int Cols>
struct scale_rule<recipe::per_block<Element, Rows, Cols>> {
  static constexpr bool ignores_nans = false, gives_powers_of_two = false;

  recipe::per_block<Element, Rows, Cols> given;

  TILEPOSE_DEVICE block_scale operator()(float amax) const {
    float factor = factor_to(largest_number<Element>, greater(amax, given.epsilon));
    if (given.power_of_two) factor = float_of_bits(bits_of_float(factor) & ~fraction_bits);
    return {bits_of_float(reciprocal(factor)), factor};
  }

  TILEPOSE_DEVICE void write_totals() const {}
};

template <class Element>
struct scale_rule<recipe::mx<Element>> {
  static constexpr bool ignores_nans = false, gives_powers_of_two = true;

  recipe::mx<Element> given;

  TILEPOSE_DEVICE block_scale operator()(float amax) const {
    // The exponents are subtracted. To round up, so are the fractions, and what is left of them carries.
    const std::uint32_t largest = bits_of_float(largest_number<Element>);
    const std::uint32_t carry = given.rounding == recipe::mx_rounding::up ? ~largest & fraction_bits : 0;
    const int exponent =
        static_cast<int>((bits_of_float(amax) + carry) >> 23) - static_cast<int>((largest >> 23) - 127);
    const auto e = static_cast<std::uint32_t>(greater(exponent, 0));
    if (bits_of_float(amax) > bits_of_float(largest_float)) return {0xff, float_of_bits(0x7fffffff)};
    return {e, float_of_bits((254 - e) << 23)};
  }

  TILEPOSE_DEVICE void write_totals() const {}
};

template <>
struct scale_rule<recipe::nvfp4> {
  static constexpr bool ignores_nans = false, gives_powers_of_two = false;

  float* tensor_scale;
  float global, inverse;

  TILEPOSE_DEVICE explicit scale_rule(const recipe_with_float<recipe::nvfp4>& with_amax)
      : tensor_scale(with_amax.recipe.tensor_scale),
        global(factor_to(largest_number<float8_e4m3> * largest_number<float4_e2m1x2>, with_amax.value)),
        inverse(reciprocal(global)) {}

  TILEPOSE_DEVICE block_scale operator()(float amax) const {
    const float8_e4m3 stored(amax * (global * (1 / largest_number<float4_e2m1x2>)));
    return {stored.bits, limited(reciprocal(static_cast<float>(stored) * inverse))};
  }

  TILEPOSE_DEVICE void write_totals() const {
    if (tensor_scale != nullptr) store_packet(tensor_scale, to_packet(inverse));
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
