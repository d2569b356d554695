// What quantize_transpose must produce, by plain loops on the host. It shares only the fp8 conversions with the kernel.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "tilepose/host/reference_permute.hpp"
#include "tilepose/numeric/convert_number.hpp"
#include "tilepose/numeric/recipes.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail::reference {

inline constexpr float e2m1_values[] = {0, 0.5F, 1, 1.5F, 2, 3, 4, 6};

template <class Element>
float largest_of() {
  if constexpr (numbers_in<Element> == 2) {
    return e2m1_values[7];
  } else {
    return static_cast<float>(Element(std::numeric_limits<float>::max()));
  }
}

/// The number of midpoints that the product is past: all, if it is a NaN. On one, the even code wins. The sign is x's
/// own top bit.
template <class In>
int e2m1_code(const In& x, float factor) {
  std::conditional_t<sizeof(In) == 2, std::int16_t, std::int32_t> bits = 0;
  std::memcpy(&bits, &x, sizeof bits);
  const float size = std::fabs(convert_number<float>(x) * (std::isnan(factor) ? 0 : factor));
  int code = 0;
  for (int below = 0; below < 7; ++below) {
    const float midpoint = (e2m1_values[below] + e2m1_values[below + 1]) / 2;
    if (std::isnan(size) || size > midpoint || (size == midpoint && below % 2 == 1)) ++code;
  }
  return bits < 0 ? code + 8 : code;
}

inline float limited(float x) { return std::isinf(x) ? std::numeric_limits<float>::max() : x; }

// Each gives the factor for a block's numbers, and sets its scale. `amax` leaves NaNs out.

template <class Element>
float block_factor(const recipe::per_tensor<Element>& recipe, float amax, bool, void*) {
  const float scale = recipe.scale != nullptr ? *recipe.scale : 1;
  if (recipe.amax != nullptr) *recipe.amax = std::max(*recipe.amax, amax);
  if (recipe.tensor_scale != nullptr) *recipe.tensor_scale = 1 / scale;
  return scale;
}

template <class Element, int Rows, int Cols>
float block_factor(const recipe::per_block<Element, Rows, Cols>& recipe, float amax, bool has_nan, float* scale) {
  amax = std::max(amax, recipe.epsilon);
  float factor = has_nan || amax == 0 || std::isinf(amax) ? 1 : limited(largest_of<Element>() / amax);
  if (recipe.power_of_two) factor = std::ldexp(1.0F, std::ilogb(factor));
  *scale = 1 / factor;
  return factor;
}

template <class Element>
float block_factor(const recipe::mx<Element>& recipe, float amax, bool has_nan, std::uint8_t* scale) {
  *scale = 0xff;
  if (has_nan || std::isinf(amax)) return std::numeric_limits<float>::quiet_NaN();
  const float largest = largest_of<Element>();
  int power = amax == 0 ? -127 : std::max(std::ilogb(amax) - std::ilogb(largest), -127);
  if (recipe.rounding == recipe::mx_rounding::up && std::ldexp(amax, -power) > largest) ++power;
  *scale = static_cast<std::uint8_t>(power + 127);
  return std::ldexp(1.0F, -power);
}

inline float block_factor(const recipe::nvfp4& recipe, float amax, bool has_nan, float8_e4m3* scale) {
  const float whole = *recipe.amax;
  const float global = whole > 0 && !std::isinf(whole) ? limited(448 * 6 / whole) : 1;
  if (recipe.tensor_scale != nullptr) *recipe.tensor_scale = 1 / global;
  *scale = float8_e4m3(has_nan ? std::numeric_limits<float>::quiet_NaN() : amax * (global * (1.0F / 6)));
  const float product = static_cast<float>(*scale) * (1 / global);
  return product == 0 ? std::numeric_limits<float>::max() : limited(1 / product);
}

/// The scales of a batch, with their padding.
struct scale_grid {
  using order = scale_form::order;

  scale_grid(const scale_layout& given, std::int64_t real_rows, std::int64_t real_blocks)
      : layout(scale_form::of(given)),
        rows(round_up(real_rows, layout.kind == order::cublas_tiles        ? 128
                                 : layout.kind == order::gfx950_preshuffle ? 256
                                                                           : 1)),
        blocks(round_up(real_blocks, layout.kind == order::cublas_tiles        ? 4
                                     : layout.kind == order::gfx950_preshuffle ? 8
                                                                               : 1)) {}

  scale_form layout;
  std::int64_t rows, blocks;

  [[nodiscard]] std::int64_t place(std::int64_t matrix, std::int64_t r, std::int64_t c) const {
    const std::int64_t start = matrix * rows * blocks;
    switch (layout.kind) {
      case order::strided:
        return matrix * layout.matrix_stride + r * layout.row_stride + c * layout.block_stride;
      case order::cublas_tiles:
        return start + (r / 128 * (blocks / 4) + c / 4) * 512 + r % 32 * 16 + r % 128 / 32 * 4 + c % 4;
      case order::gfx950_preshuffle:
        return start + (r / 32 * (blocks / 8) + c / 8) * 256 + c % 4 * 64 + r % 16 * 4 + c / 4 % 2 * 2 + r / 16 % 2;
      default:
        return start + r * blocks + c;
    }
  }
};

/// Rows `top` to `bottom` and columns `left` to `right` of a matrix with `cols` columns, without the last of each.
struct block_bounds {
  std::int64_t top, bottom, left, right, cols;
};

template <class In, class Recipe>
void quantize_block(const In* x, const block_bounds& block, const Recipe& recipe, typename Recipe::element* data,
                    typename Recipe::scale_type* scale) {
  using element = typename Recipe::element;
  const auto each = [&](auto visit) {
    for (std::int64_t r = block.top; r < block.bottom; ++r) {
      for (std::int64_t c = block.left; c < block.right; ++c) visit(convert_number<float>(x[r * block.cols + c]), r, c);
    }
  };
  float amax = 0;
  bool has_nan = false;
  each([&](float value, std::int64_t, std::int64_t) {
    has_nan = has_nan || std::isnan(value);
    if (std::fabs(value) > amax) amax = std::fabs(value);
  });
  const float factor = block_factor(recipe, amax, has_nan, scale);
  if (data == nullptr) return;
  each([&]([[maybe_unused]] float value, std::int64_t r, std::int64_t c) {
    if constexpr (numbers_in<element> == 2) {
      std::uint8_t& byte = data[r * ((block.cols + 1) / 2) + c / 2].bits;
      const int code = e2m1_code(x[r * block.cols + c], factor);
      byte = static_cast<std::uint8_t>(c % 2 == 0 ? code : byte + 16 * code);
    } else {
      data[r * block.cols + c] = element(value * factor);
    }
  });
}

}  // namespace detail::reference

/// What quantize_transpose writes to `out` for `x`, which is {batch, rows, cols} or {rows, cols}. For `out_t`, give it
/// the transposed `x`. All pointers are to host memory, and only the rank is checked.
template <class In, class Recipe>
status reference_quantize(const host_tensor<In>& x, const Recipe& recipe, const quantized<Recipe>& out) {
  namespace reference = detail::reference;
  const reference::indices& extents = x.extents();
  if (extents.size() != 2 && extents.size() != 3) {
    return reference::refuse(status_code::shape_mismatch,
                             "x has extents " + reference::text_of(extents) + ", of neither rank 2 nor 3");
  }
  if (x.size() == 0) return {};
  const std::int64_t batch = extents.size() == 3 ? extents[0] : 1, rows = extents.end()[-2], cols = extents.back();
  const reference::scale_grid grid(out.layout, detail::divide_up(rows, detail::block_rows_of<Recipe>),
                                   detail::divide_up(cols, detail::block_cols_of<Recipe>));
  for (std::int64_t n = 0; n < batch * grid.rows * grid.blocks; ++n) {
    const std::int64_t matrix = n / grid.blocks / grid.rows, r = n / grid.blocks % grid.rows, c = n % grid.blocks;
    const std::int64_t top = r * detail::block_rows_of<Recipe>, left = c * detail::block_cols_of<Recipe>;
    typename Recipe::scale_type* scale = nullptr;
    if constexpr (!std::is_void_v<typename Recipe::scale_type>) {
      scale = out.scales + grid.place(matrix, r, c);
      *scale = {};
    }
    if (top >= rows || left >= cols) continue;
    const reference::block_bounds block{top, std::min<std::int64_t>(top + detail::block_rows_of<Recipe>, rows), left,
                                        std::min<std::int64_t>(left + detail::block_cols_of<Recipe>, cols), cols};
    auto* const data = out.data == nullptr ? nullptr : out.data + out.data_count(matrix, rows, cols);
    reference::quantize_block(x.data() + matrix * rows * cols, block, recipe, data, scale);
  }
  return {};
}

TILEPOSE_NAMESPACE_END
