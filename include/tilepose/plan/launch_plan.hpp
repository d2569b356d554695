// A plan is a plain value without pointers. It is good for any buffers with the alignment of those it was made for.
#pragma once

#include "tilepose/kernel/direct_kernel.hpp"
#include "tilepose/kernel/fitted_kernel.hpp"
#include "tilepose/kernel/folded_tile_kernel.hpp"
#include "tilepose/kernel/plane_kernel.hpp"
#include "tilepose/kernel/span/byte_kernel.hpp"
#include "tilepose/kernel/word_kernel.hpp"
#include "tilepose/plan/options.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

// In these two, `coordinates` is set only for a kernel that needs it.
struct span_launch {
  span_plan plan;
  byte_range readable;  // from the input's base
  patch_plan patches;   // for the byte kernel
  span_coordinates coordinates;
  span_shortcuts shortcuts;
};
struct direct_launch {
  direct_plan<outer_axes> plan;
  direct_coordinates coordinates;
};

template <class Plan>
struct matrix_launch {
  Plan plan;
  matrix_index_steps steps;
};

/// An early_start without its pointer.
struct overlap_plan {
  std::int64_t input_start = 0;
  std::uint32_t early_lines = 0;
  std::uint32_t first_signalling_block = UINT32_MAX;
};

/// Asks for two plans instead of one: of the steps of an axis before `at`, and of the rest.
struct split_point {
  int axis;
  std::int64_t at;
};

struct launch_plan {
  /// Not a launch.
  explicit launch_plan(split_point where) : split(where) {}

  /// The caller sets the member of the union that the kernel takes.
  launch_plan(const move_problem& problem, int kernel_number, std::int64_t block_count, int block_threads)
      : kernel(kernel_number),
        blocks(block_count),
        threads(block_threads),
        in_start(problem.in_start),
        out_start(problem.out_start) {}

  [[nodiscard]] bool is_split() const { return kernel < 0; }

  int kernel = -1;  // its number in the kernel_list
  std::int64_t blocks = 0;
  int threads = 0;
  std::uint32_t dynamic_shared_bytes = 0;
  std::int64_t in_start = 0;
  std::int64_t out_start = 0;
  overlap_plan overlap;
  block_deal deal{chiplet_order::of(1, 0), 0, {}};
  union {
    split_point split;
    tile_plan tiles;
    matrix_launch<word_plan> words;
    matrix_launch<fitted_plan> fitted;
    matrix_launch<channel_plan> channels;
    matrix_launch<plane_plan> planes;
    span_launch spans;
    direct_launch direct;
  };
};

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
