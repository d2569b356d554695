// How the kernels for squares share them out: a block swaps one tile with its mirror image across the diagonal.
#pragma once

#include "tilepose/kernel/tile_grid.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// A batch of squares, and its tiles on and above the diagonal as a grid of blocks. They go in groups of 4 by 4, so
/// that a tile's neighbours run with it on both sides of the diagonal. The triangle of groups is folded in two:
///
///     a a a a        d a a a a
///     . b b b   ->   c c b b b
///     . . c c
///     . . . d
struct tile_pairs {
  static constexpr std::uint32_t group = 4;

  unsigned char* data;
  std::int64_t count, side;
  std::uint32_t tiles;         // along a side
  std::uint32_t blocks_ahead;  // unless 0, a block prefetches for the one that starts so much later

  [[nodiscard]] constexpr std::int64_t grid_rows() const { return divide_up(divide_up(tiles, group), 2); }
  [[nodiscard]] constexpr std::int64_t grid_cols() const {
    return std::int64_t{divide_up(tiles, group) + 1} * group * group;
  }

  /// Turns a place in the grid into that of the upper tile. False if there is none.
  TILEPOSE_DEVICE bool unfold(tile_place& at) const {
    const std::uint32_t last = (tiles - 1) / group, col = at.j / (group * group);
    const bool is_turned = col <= at.i;
    if (is_turned && 2 * at.i == last) return false;  // the middle row is there already
    at = {at.matrix, (is_turned ? last - at.i : at.i) * group + at.j % group,
          (is_turned ? last - col : col - 1) * group + at.j / group % group};
    return at.i <= at.j && at.j < tiles;
  }

  /// Call it after the block's own loads.
  template <int Bytes, int TileSide, int Threads, bool IsAligned>
  TILEPOSE_DEVICE void prefetch_later(const tile_grid& grid, const launch_turn& turn) const {
    constexpr int line_bytes = early_start::line_bytes, row_bytes = TileSide * Bytes;
    constexpr int lines = divide_up(row_bytes, line_bytes) + (IsAligned ? 0 : 1);
    if (blocks_ahead == 0) return;
    tile_place at = grid.place<tile_order::across>(turn, blocks_ahead);
    if (at.matrix >= count || !unfold(at)) return;
    for (std::uint32_t n = threadIdx.x; n < 2 * TileSide * lines; n += Threads) {
      const bool is_upper = n < TileSide * lines;
      const std::int64_t row = std::int64_t{is_upper ? at.i : at.j} * TileSide + n / lines % TileSide;
      const std::int64_t left =
          std::int64_t{is_upper ? at.j : at.i} * row_bytes + lesser(n % lines * line_bytes, row_bytes - 1);
      if (row < side && left < side * Bytes) prefetch(data + ((at.matrix * side + row) * side * Bytes + left));
    }
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
