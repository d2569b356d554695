// Plans for the word kernel.
#pragma once

#include "tilepose/plan/matrix_axes.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// What each block moves of what it can stage. Unaligned rows leave room for their starts, and for a halo.
struct word_tiling {
  word_tiling(const move_problem& problem, const matrix_axes& matrices)
      : most(word_tile_for(problem.in_bytes, problem.out_bytes)) {
    const std::uint64_t in_starts = problem.in_start | matrices.rows.in_stride | matrices.batch_in_strides;
    const std::uint64_t out_starts = problem.out_start | matrices.cols.out_stride | matrices.batch_out_strides;
    const int out_shift = floor_log2(problem.out_bytes);
    halo_rows = (most.seam_bytes - alignment_of(out_starts, most.seam_bytes)) >> out_shift;
    rows = most.rows - (halo_rows == 0 ? 0 : most.seam_bytes >> out_shift);
    cols = most.cols - (in_starts % bank_bytes == 0 ? 0 : bank_bytes / problem.in_bytes);
    down = divide_up(matrices.rows.extent + halo_rows, rows);
    across = divide_up(matrices.cols.extent, cols);
  }

  word_tile most;
  int rows, cols, halo_rows;
  std::int64_t down, across;  // tiles
};

/// The shapes on which the span kernel repays its set-up.
inline bool spans_beat_words(const move_problem& problem, const matrix_axes& matrices, const word_tiling& tiling,
                             tensor_size size, const tuning& aim) {
  if (is_nearly_small(problem, aim)) return false;
  const std::int64_t rows = matrices.rows.extent;
  const bool fills_rows = tiling.halo_rows == 0 && 4 * rows >= 3 * tiling.down * tiling.most.rows;
  if (rows * problem.out_bytes < aim.word_row_bytes && !fills_rows) return true;
  // Once a tensor outgrows the cache, tiles must not meet inside the output's sectors, as those of 1-byte elements do.
  // Nor may a whole tall strip of tiles come between two that share lines of the input.
  const bool tall = tiling.across > 1 && rows * tiling.cols * problem.in_bytes > aim.span_reuse_bytes;
  return size == tensor_size::large && (problem.out_bytes == 1 || tall);
}

/// It takes a tensor that runs forwards, with matrices that fill a fair part of its tiles.
inline bool suits_word_kernel(const move_problem& problem, const matrix_axes& matrices, const word_tiling& tiling,
                              tensor_size size, const tuning& aim) {
  const int least_percent = size == tensor_size::large ? 70 : is_nearly_large(problem, aim) ? 60 : 35;
  if (spans_beat_words(problem, matrices, tiling, size, aim)) return false;
  for (const move_axis& axis : problem) {
    if (axis.in_stride < 0 || axis.out_stride < 0) return false;
  }
  // Idle threads load a word that lies wholly in the input, so each row must have one.
  const bool has_whole_words = matrices.cols.in_extent * problem.in_bytes >= 2 * bank_bytes;
  return has_whole_words && suits_short_walk(problem, matrices, 2 * tiling.most.rows) &&
         has_enough_tiles(size, tiling.down * tiling.across * matrices.count) &&
         100 * matrices.rows.extent * matrices.cols.extent >=
             least_percent * tiling.down * tiling.across * tiling.most.rows * tiling.most.cols;
}

inline launch_plan plan_words(const move_problem& problem, const matrix_axes& matrices, const word_tiling& tiling,
                              int kernel, int threads, const plan_options& options) {
  const std::int64_t blocks = tiling.down * tiling.across * matrices.count;
  launch_plan launch = launch_or_split(problem, kernel, blocks, threads, options);
  if (launch.is_split()) return launch;
  const auto narrow = [](std::int64_t value) { return static_cast<std::int32_t>(value); };
  const move_axis& rows = matrices.rows;
  const move_axis& cols = matrices.cols;
  const byte_range input = problem.in_range(0);
  launch.in_start = (problem.in_start + bank_bytes - 1) & -bank_bytes;
  launch.out_start = problem.out_start & -tiling.most.seam_bytes;
  auto& [plan, steps] = launch.words;
  plan.rows = narrow(rows.extent);
  plan.cols = narrow(cols.extent);
  plan.in_rows = narrow(rows.in_extent);
  plan.in_cols = narrow(cols.in_extent);
  plan.tile_rows = tiling.rows;
  plan.tile_cols = tiling.cols;
  plan.halo_rows = tiling.halo_rows;
  plan.in_stride = narrow(rows.in_stride);
  plan.out_stride = narrow(cols.out_stride);
  plan.in_begin = narrow(problem.in_start - launch.in_start);
  plan.in_end = plan.in_begin + narrow(static_cast<std::int64_t>(input.end - input.begin));
  plan.out_begin = narrow(problem.out_start - launch.out_start);
  plan.grid.axes[0] = parts_of_axis(rows, tiling.rows, tiling.down);
  plan.grid.axes[1] = parts_of_axis(cols, tiling.cols, tiling.across);
  walk_batch(plan.grid, steps, 2, problem, matrices);
  steps.row = rows.index_step;
  steps.col = cols.index_step;
  return launch;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
