// Plans for the two kernels that move a few channels between planes and interleaved pixels.
#pragma once

#include "tilepose/core/maybe.hpp"
#include "tilepose/plan/matrix_axes.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// Matrices seen as channels of pixels.
struct channel_axes {
  channel_layout layout;
  move_axis channels, pixels;
  int per_vector;  // pixels
};

/// Nothing, unless the matrices' shorter side is a few channels, and those of successive pixels follow without a gap.
inline maybe<channel_axes> as_channels(const move_problem& problem, const matrix_axes& matrices) {
  const bool to_planes = matrices.cols.extent < matrices.rows.extent;
  const move_axis& channels = to_planes ? matrices.cols : matrices.rows;
  const move_axis& pixels = to_planes ? matrices.rows : matrices.cols;
  const std::int64_t interleaved = to_planes ? channels.in_extent : channels.extent;
  const std::int64_t planes = to_planes ? channels.extent : channels.in_extent;
  if (interleaved < 2 || channels.extent > max_planes || pixels.padded() || pixels.index_step != 0) return {};
  const bool dense = to_planes ? pixels.in_stride == interleaved * problem.in_bytes
                               : pixels.out_stride == interleaved * problem.out_bytes;
  if (!dense || !suits_short_walk(problem, matrices, 0)) return {};
  const channel_layout layout{to_planes, static_cast<std::uint32_t>(interleaved), static_cast<std::uint32_t>(planes),
                              static_cast<std::int32_t>(to_planes ? channels.out_stride : channels.in_stride)};
  return channel_axes{layout, channels, pixels, pixels_per_vector(problem.in_bytes, problem.out_bytes)};
}

/// Short planes scatter a warp's accesses, and so do long pixels that threads load for themselves. A large tensor has
/// less time to spare for that.
inline bool scatters_accesses(const channel_axes& found, tensor_size size) {
  const std::int64_t per_plane = found.pixels.extent >> floor_log2(found.per_vector);
  if (size != tensor_size::large) return per_plane < 2;
  return per_plane < 8 || (found.layout.to_planes && found.layout.channels > 6);
}

/// The channel kernel needs whole aligned vectors. It can pad the interleaved side, but not add planes.
inline bool suits_channel_kernel(const move_problem& problem, const matrix_axes& matrices, const channel_axes& found,
                                 tensor_size size, const kernel_spec& kernel) {
  const channel_layout& layout = found.layout;
  const std::uint64_t in_starts =
      problem.in_start | matrices.batch_in_strides | (layout.to_planes ? 0 : layout.plane_stride);
  const std::uint64_t out_starts =
      problem.out_start | matrices.batch_out_strides | (layout.to_planes ? layout.plane_stride : 0);
  return found.channels.extent <= max_channels(kernel.moves_bits) && layout.planes <= layout.channels &&
         !scatters_accesses(found, size) && (found.pixels.extent & (found.per_vector - 1)) == 0 &&
         (in_starts & (found.per_vector * problem.in_bytes - 1)) == 0 &&
         (out_starts & (found.per_vector * problem.out_bytes - 1)) == 0;
}

inline int channel_shared_bytes(const move_problem& problem, const channel_axes& found) {
  const int staged = staged_vectors(static_cast<int>(found.layout.channels)) * found.per_vector * problem.out_bytes;
  return found.layout.to_planes ? 0 : channel_table_bytes + channel_threads * staged;
}

inline launch_plan plan_channels(const move_problem& problem, const matrix_axes& matrices, const channel_axes& found,
                                 int kernel, const plan_options& options) {
  const std::int64_t per_plane = found.pixels.extent >> floor_log2(found.per_vector);
  const std::int64_t blocks = divide_up(per_plane * matrices.count, channel_threads);
  launch_plan launch = launch_or_split(problem, kernel, blocks, channel_threads, options);
  if (launch.is_split()) return launch;
  auto& [plan, steps] = launch.channels;
  plan.layout = found.layout;
  plan.vectors = static_cast<std::uint32_t>(per_plane * matrices.count);
  plan.walk.axes[0] = parts_of_axis(found.pixels, found.per_vector, per_plane);
  walk_batch(plan.walk, steps, 1, problem, matrices);
  steps.row = found.channels.index_step;
  steps.col = 0;
  launch.dynamic_shared_bytes = channel_shared_bytes(problem, found);
  return launch;
}

/// The plane kernel needs planes that fill at least half of a tile.
inline bool suits_plane_kernel(const move_problem& problem, const channel_axes& found, tensor_size size) {
  return size != tensor_size::large &&
         2 * found.pixels.extent >= plane_tile_pixels(problem.in_bytes, problem.out_bytes);
}

inline launch_plan plan_planes(const move_problem& problem, const matrix_axes& matrices, const channel_axes& found,
                               int kernel, const plan_options& options) {
  const int tile_pixels = plane_tile_pixels(problem.in_bytes, problem.out_bytes);
  const std::int64_t parts = divide_up(found.pixels.extent, tile_pixels);
  const std::int64_t blocks = parts * matrices.count;
  const int threads = static_cast<int>(found.channels.extent) * plane_lanes;
  launch_plan launch = launch_or_split(problem, kernel, blocks, threads, options);
  if (launch.is_split()) return launch;
  auto& [plan, steps] = launch.planes;
  plan.layout = found.layout;
  plan.pixels = static_cast<std::uint32_t>(found.pixels.extent);
  plan.grid.axes[0] = parts_of_axis(found.pixels, tile_pixels, parts);
  walk_batch(plan.grid, steps, 1, problem, matrices);
  steps.row = found.channels.index_step;
  steps.col = 0;
  launch.dynamic_shared_bytes = (threads * plane_vectors + 1) * widest_access;  // the run may start inside a vector
  return launch;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
