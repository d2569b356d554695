// The grouped kernel's tile: the span kernel's design for the most awkward matrix that a group can hold.
#pragma once

#include "tilepose/kernel/span/grouped_kernel.hpp"
#include "tilepose/plan/span/design.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// `kernel` is the span kernel for the element's size. Nothing, if the tuning allows no tile.
inline maybe<group_plan> plan_group(const kernel_spec& kernel, const plan_options& options) {
  // It is far larger than a tile, and starts one element past an aligned address on both sides.
  constexpr std::int64_t side = 1 << 15;
  const int bytes = kernel.unit_bytes;
  move_problem matrix(bytes, bytes, bytes, bytes);
  matrix.add({side, side, side * bytes, bytes, 0});
  matrix.add({side, side, bytes, side * bytes, 0});

  const maybe<span_design> design =
      first_design_that_fits(matrix, {options.aim, options.memory(), options.unit(), kernel, true});
  if (!design || design->seams.along.count != 1 || design->staging.along.count != 1) return {};
  return group_plan{design->layout, fast_divisor::of(chunks_of_run(design->lanes.spans * bytes, chunk_bytes)),
                    static_cast<std::uint32_t>(design->box.steps[0]),
                    static_cast<std::uint32_t>(design->seams.halo_steps), design->threads};
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
