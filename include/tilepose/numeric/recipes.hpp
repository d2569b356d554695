// The recipes of quantize_transpose, and its outputs. docs/quantize.md has the formulas.
#pragma once

#include "tilepose/core/scale_layout.hpp"
#include "tilepose/numeric/number_formats.hpp"
#include "tilepose/numeric/number_traits.hpp"

TILEPOSE_NAMESPACE_BEGIN

/// Two E2M1 numbers, the first in the low half. Codes 0 to 7 are 0, 0.5, 1, 1.5, 2, 3, 4 and 6, and bit 3 is the sign.
struct float4_e2m1x2 {
  std::uint8_t bits;
};

/// A recipe is an element format, the shape of the blocks that share a scale, and the rule that gives that scale. Its
/// pointers are to device memory.
namespace recipe {

/// q = x * *scale, which is positive.
template <class Element>
struct per_tensor {
  using element = Element;
  using scale_type = void;  // it has no blocks

  const float* scale = nullptr;
  float* amax = nullptr;          // if given, it is raised to the largest |x| that is no NaN. Zero it first
  float* tensor_scale = nullptr;  // if given, it is set to 1 / *scale
};

/// q = x * s, where s takes the block's largest |x| to the format's largest number. 1 / s is stored.
template <class Element, int Rows, int Cols>
struct per_block {
  using element = Element;
  using scale_type = float;
  static constexpr int block_rows = Rows, block_cols = Cols;

  float epsilon = 0;          // the least that the largest |x| counts as
  bool power_of_two = false;  // rounds s down to one
};

enum class mx_rounding : bool { up, floor };

/// MXFP8 and MXFP4. The scale is an E8M0 byte e, which means 2^(e - 127).
template <class Element>
struct mx {
  using element = Element;
  using scale_type = std::uint8_t;
  static constexpr int block_rows = 1, block_cols = 32;

  mx_rounding rounding = mx_rounding::up;
};

/// x is about q * the block's scale * *tensor_scale.
struct nvfp4 {
  using element = float4_e2m1x2;
  using scale_type = float8_e4m3;
  static constexpr int block_rows = 1, block_cols = 16;

  const float* amax = nullptr;    // the whole tensor's, from an earlier pass
  float* tensor_scale = nullptr;  // written, if given
};

}  // namespace recipe

namespace detail {

template <class Element>
inline constexpr int numbers_in = std::is_same_v<Element, float4_e2m1x2> ? 2 : 1;

/// A recipe's blocks. Per tensor, amax is found in pieces of the kernel's tile.
template <class Recipe>
inline constexpr int block_rows_of = Recipe::block_rows;
template <class Recipe>
inline constexpr int block_cols_of = Recipe::block_cols;
template <class Element>
inline constexpr int block_rows_of<recipe::per_tensor<Element>> = 128;
template <class Element>
inline constexpr int block_cols_of<recipe::per_tensor<Element>> = 128;

template <class T, class... Types>
inline constexpr bool is_among = (std::is_same_v<T, Types> || ...);

/// The library's own type for an input type.
template <class In, bool = is_vendor_float<In>>
struct quantize_input : same_type<In> {
  static_assert(is_among<In, float, float16, bfloat16>,
                "tilepose: quantize_transpose takes float, float16 or bfloat16, or HIP's or CUDA's 16-bit floats");
};
template <class In>
struct quantize_input<In, true> : quantize_input<own_float<In>> {};

template <class Recipe>
struct quantized_output {
  static_assert(
      is_among<typename Recipe::element, float8_e4m3, float8_e5m2, float8_e4m3_fnuz, float8_e5m2_fnuz, float4_e2m1x2>,
      "tilepose: a recipe's element must be one of the four saturating fp8 types, or float4_e2m1x2");
  static_assert(is_power_of_two(block_rows_of<Recipe>) && is_power_of_two(block_cols_of<Recipe>) &&
                    block_rows_of<Recipe> <= 128 && block_cols_of<Recipe> >= 8 && block_cols_of<Recipe> <= 128,
                "tilepose: a recipe's blocks must have 1 to 128 rows and 8 to 128 columns, in powers of two");

  typename Recipe::element* data = nullptr;
  typename Recipe::scale_type* scales = nullptr;
  scale_layout layout = {};

  // What to allocate for an output of these extents. For the transposed one, swap rows and cols.

  static constexpr std::int64_t data_count(std::int64_t batch, std::int64_t rows, std::int64_t cols) {
    return batch * rows * divide_up(cols, numbers_in<typename Recipe::element>);
  }

  /// With padding. Under strides, from the lowest scale to the highest.
  static constexpr std::int64_t scale_count(std::int64_t batch, std::int64_t rows, std::int64_t cols,
                                            const scale_layout& layout = {}) {
    if (std::is_void_v<typename Recipe::scale_type> || batch == 0 || rows == 0 || cols == 0) return 0;
    const scale_places all =
        scale_places::of(layout, divide_up(rows, block_rows_of<Recipe>), divide_up(cols, block_cols_of<Recipe>));
    return 1 + (batch - 1) * magnitude(all.layout.matrix_stride) +
           (all.padded_rows - 1) * magnitude(all.layout.row_stride) +
           (all.padded_blocks - 1) * magnitude(all.layout.block_stride);
  }
};

}  // namespace detail

/// One output, {data, scales, layout}: dense matrices whose rows are whole bytes, and their scales. `{}` leaves it out.
template <class Recipe>
using quantized = detail::quantized_output<std::remove_cv_t<Recipe>>;

TILEPOSE_NAMESPACE_END
