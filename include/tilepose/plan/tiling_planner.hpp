// How one large matrix is transposed in place, in two passes and with a small workspace.
//
// The matrix is wide; a tall one takes the same steps backwards. It is cut into a grid of equal tiles. A *slab* is a
// column of that grid, and so holds some whole rows of the result.
//
//     matrix      workspace    1. The relay kernel moves each tile, so that each slab's tiles lie together. They
//     a0 b0 c0                    land a few slabs before their final place, and the first slabs in the workspace.
//     a1 b1 c1
//     a2 b2 c2                 2. From the last slab to the first, an ordinary transpose writes each where the one
//                                 after it has just been.
//     b0 b1 b2    a0 a1 a2
//     c0 c1 c2                 The columns before the grid and the rows after it are *spare*, and wait in the
//     .  .  .                  workspace. With the columns first, no slab's result reaches a slab that is not yet read.
//
// The grid is square, unless the matrix has too few rows. Then each row is a row of tiles, and holds several slabs.
#pragma once

#include "tilepose/kernel/in_place/relay_kernel.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// Each part of a workspace starts on a multiple of this.
inline constexpr std::int64_t workspace_alignment = 128;

/// Counts are in elements.
struct in_place_tiling {
  std::int64_t rows, cols, element_bytes;
  std::int64_t grid_rows, slabs;
  std::int64_t tile_rows, tile_cols;
  std::int64_t parked_slabs = 1;  // in the workspace

  [[nodiscard]] std::int64_t spare_rows() const { return rows - grid_rows * tile_rows; }
  [[nodiscard]] std::int64_t spare_cols() const { return cols - slabs * tile_cols; }
  [[nodiscard]] std::int64_t slab_bytes() const { return grid_rows * tile_rows * tile_cols * element_bytes; }
  [[nodiscard]] bool is_square() const { return slabs == grid_rows; }

  // The workspace holds the spare columns, the spare rows and the parked slabs, in that order.
  [[nodiscard]] std::int64_t spare_rows_start() const {
    return round_up(rows * spare_cols() * element_bytes, workspace_alignment);
  }
  [[nodiscard]] std::int64_t parked_start() const {
    return spare_rows_start() + round_up(spare_rows() * slabs * tile_cols * element_bytes, workspace_alignment);
  }
  [[nodiscard]] std::int64_t workspace_bytes() const {
    return parked_start() + round_up(parked_slabs * slab_bytes(), workspace_alignment);
  }

  [[nodiscard]] tile_chains chains(bool backwards) const {
    return {static_cast<std::uint32_t>(grid_rows * slabs), static_cast<std::uint32_t>(parked_slabs * grid_rows),
            static_cast<std::uint32_t>(backwards ? grid_rows : slabs), fast_divisor::of(backwards ? slabs : grid_rows)};
  }
};

/// What the ends of the tiles' rows cost, in passes over the matrix. It only grows with the number of slabs.
inline double row_ends_cost(const in_place_tiling& tiling) {
  constexpr double bytes_lost_per_row = 160;
  return bytes_lost_per_row / static_cast<double>(tiling.tile_cols * tiling.element_bytes);
}

/// An estimate of all that comes on top of the two passes.
inline double extra_cost(const in_place_tiling& tiling) {
  constexpr double bytes_lost_per_launch = 4 << 20, bytes_lost_per_gap = 400, shifting = 0.1;
  const std::int64_t size = tiling.element_bytes;
  const auto is_aligned = [&](std::int64_t elements) { return elements * size % written_sector == 0; };
  const auto launches = static_cast<double>(divide_up(tiling.slabs, tiling.parked_slabs));
  const auto spare_bytes = static_cast<double>(tiling.parked_start());
  return row_ends_cost(tiling) +
         (launches * bytes_lost_per_launch + spare_bytes) / static_cast<double>(tiling.rows * tiling.cols * size) +
         (tiling.spare_rows() > 0 ? bytes_lost_per_gap / static_cast<double>(tiling.rows * size) : 0) +
         (is_aligned(tiling.cols | tiling.tile_cols) ? 0 : shifting) +
         (is_aligned(tiling.rows | tiling.tile_rows) ? 0 : shifting);
}

/// The fastest tiling that fits in `room` bytes, or else the one that needs the least. 2 <= rows <= cols.
inline in_place_tiling plan_tiling(std::int64_t rows, std::int64_t cols, std::int64_t element_bytes,
                                   std::int64_t room) {
  constexpr std::int64_t most_slabs = 4096;
  const std::int64_t sector_elements = written_sector / alignment_of(element_bytes, written_sector);
  in_place_tiling best{rows, cols, element_bytes, 1, 1, rows, cols};
  double best_cost = -1;  // while none fits
  for (std::int64_t slabs = 2; slabs <= lesser(cols, most_slabs); slabs += slabs < rows ? 1 : rows) {
    const std::int64_t grid_rows = lesser(slabs, rows), widest = cols / slabs;
    in_place_tiling tried{rows, cols, element_bytes, grid_rows, slabs, rows / grid_rows, widest};
    if (best_cost >= 0 && (!tried.is_square() || row_ends_cost(tried) >= best_cost)) break;
    for (const std::int64_t tile_cols : {widest, widest - widest % sector_elements}) {
      if (tile_cols == 0) continue;
      tried.tile_cols = tile_cols;
      tried.parked_slabs = 1;
      if (tried.workspace_bytes() > room) {
        if (best_cost < 0 && tried.workspace_bytes() < best.workspace_bytes()) best = tried;
        continue;
      }
      const std::int64_t parking = room - room % workspace_alignment - tried.parked_start();
      if (tried.is_square()) tried.parked_slabs = lesser(parking / tried.slab_bytes(), slabs);
      if (const double cost = extra_cost(tried); best_cost < 0 || cost < best_cost) {
        best = tried;
        best_cost = cost;
      }
    }
  }
  return best;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
