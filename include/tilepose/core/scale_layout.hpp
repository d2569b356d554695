// Where the scales of a quantised matrix go. docs/quantize.md has the formulas.
#pragma once

#include "tilepose/core/arithmetic.hpp"

TILEPOSE_NAMESPACE_BEGIN

class scale_layout;

namespace detail {

/// What a scale_layout holds.
struct scale_form {
  enum class order {
    row_major,
    strided,            // by the three strides, which count scales. What lies between them stays as it is
    cublas_tiles,       // of 128 rows by 4 blocks, padded with zeros
    gfx950_preshuffle,  // padded with zeros to 256 rows and 8 blocks
  };

  order kind = order::row_major;
  std::int64_t matrix_stride = 0, row_stride = 0, block_stride = 0;

  static constexpr scale_form of(const scale_layout& layout);
};

}  // namespace detail

/// A matrix has one scale for each block: so many rows of them, and so many blocks along a row. `{}` is row-major.
class scale_layout {
 public:
  scale_layout() = default;

  static constexpr scale_layout strided(std::int64_t matrix_stride, std::int64_t row_stride,
                                        std::int64_t block_stride) {
    return scale_layout(form{form::order::strided, matrix_stride, row_stride, block_stride});
  }
  static constexpr scale_layout cublas_tiles() { return scale_layout(form{form::order::cublas_tiles}); }
  static constexpr scale_layout gfx950_preshuffle() { return scale_layout(form{form::order::gfx950_preshuffle}); }

 private:
  using form = detail::scale_form;
  friend form;
  constexpr explicit scale_layout(const form& given) : form_(given) {}

  form form_;
};

namespace detail {

constexpr scale_form scale_form::of(const scale_layout& layout) { return layout.form_; }

/// A layout, applied to a number of scales. Every layout gives a step to each of the same few digits of the row and of
/// the block, so a kernel need not know which it is.
struct scale_places {
  scale_form layout;  // a tiled one has the strides of its padded extents, as if it were row-major
  std::int64_t rows = 0, blocks = 0;
  std::int64_t padded_rows = 0, padded_blocks = 0;

  /// They are unsigned so that the step of a digit which is always 0 may overflow.
  struct digit_steps {
    std::uint64_t row, rows_16, rows_32, rows_128;
    std::uint64_t block, blocks_4, blocks_8;
  } steps = {};
  bool has_dense_rows = false;

  static constexpr scale_places of(const scale_layout& given, std::int64_t rows, std::int64_t blocks) {
    scale_form layout = scale_form::of(given);
    const bool cublas = layout.kind == scale_form::order::cublas_tiles;
    const bool gfx950 = layout.kind == scale_form::order::gfx950_preshuffle;
    const std::int64_t all_rows = round_up(rows, cublas ? 128 : gfx950 ? 256 : 1);
    const std::int64_t all_blocks = round_up(blocks, cublas ? 4 : gfx950 ? 8 : 1);
    if (layout.kind != scale_form::order::strided) layout = {layout.kind, all_rows * all_blocks, all_blocks, 1};
    const std::uint64_t row = layout.row_stride;
    const std::uint64_t block = layout.block_stride;
    const digit_steps steps = cublas   ? digit_steps{16, 256, 4, 128 * row, 1, 512, 1024}
                              : gfx950 ? digit_steps{4, 1, 32 * row, 128 * row, 64, 2, 256}
                                       : digit_steps{row, 16 * row, 32 * row, 128 * row, block, 4 * block, 8 * block};
    return {layout, rows, blocks, all_rows, all_blocks, steps, !cublas && !gfx950 && block == 1};
  }

  /// From the matrix's first scale, modulo 2^64. The places of indices that share no bits add up.
  template <class Unsigned>
  [[nodiscard]] TILEPOSE_HOST_DEVICE std::uint64_t of_scale(Unsigned r, Unsigned c) const {
    const std::uint64_t by_block = c % 4 * steps.block + c / 4 % 2 * steps.blocks_4 + c / 8 * steps.blocks_8;
    return by_block + r % 16 * steps.row + r / 16 % 2 * steps.rows_16 + r / 32 % 4 * steps.rows_32 +
           r / 128 * steps.rows_128;
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
