// The planner: pure functions from a problem, the caller's kernels and options to a plan.
#pragma once

#include "tilepose/plan/channel_planner.hpp"
#include "tilepose/plan/deal_planner.hpp"
#include "tilepose/plan/direct_planner.hpp"
#include "tilepose/plan/fitted_planner.hpp"
#include "tilepose/plan/overlap_planner.hpp"
#include "tilepose/plan/span/span_planner.hpp"
#include "tilepose/plan/tile_planner.hpp"
#include "tilepose/plan/word_planner.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// Brings a problem to the form that make_plan takes: with its axes merged and, if it only moves bits, in the widest
/// unit that both its addresses and the kernels allow.
inline void simplify(move_problem& problem, const kernel_list& kernels) {
  if (!kernels.specs[0].moves_bits) return problem.merge_axes();
  problem.merge_as_bytes();
  const kernel_kind needed = problem.rank == 1 ? kernel_kind::direct : kernel_kind::span;
  int unit = problem.widest_unit();
  while (unit > 1 && kernels.find(needed, unit) < 0) unit /= 2;
  problem.widen(unit);
}

/// A copy, or rows that stay rows and are long and aligned enough for a tensor of this size.
inline bool moves_rows(const move_problem& problem, tensor_size size, const tuning& aim) {
  if (problem.rank == 0 || problem.axes[0].in_stride != problem.in_bytes) return false;
  const std::int64_t row_bytes = problem.axes[0].extent * problem.in_bytes;
  if (problem.in_bytes != widest_access) return row_bytes >= widest_access && is_nearly_small(problem, aim);
  return problem.rank == 1 || size != tensor_size::large || row_bytes >= aim.direct_row_bytes;
}

/// Wide elements that are thinly spread in the input, and keep their order for as long as such a row. Staging would
/// only add the gaps to what passes through a block.
inline bool picks_elements(const move_problem& problem, const tuning& aim) {
  if (problem.in_bytes < aim.picked_element_bytes) return false;
  const byte_range input = problem.in_range(0);
  if (static_cast<std::int64_t>((input.end - input.begin) / (3 * problem.in_bytes) * 2) < problem.elements())
    return false;
  for (int k = 0; k < problem.rank && magnitude(problem.axes[k].out_stride) < aim.direct_row_bytes; ++k) {
    for (int later = k + 1; later < problem.rank; ++later) {
      if (magnitude(problem.axes[later].in_stride) < magnitude(problem.axes[k].in_stride)) return false;
    }
  }
  return true;
}

/// The first kernel that suits the problem gets it. They are asked from the most particular to the most general.
inline launch_plan choose_kernel(const move_problem& problem, tensor_size size, const kernel_list& kernels,
                                 const plan_options& options) {
  const auto find = [&](kernel_kind kind) { return kernels.find(kind, problem.in_bytes); };
  const matrix_axes matrices(problem);
  if (const int first = find(kernel_kind::tile);
      first >= 0 && may_take_tiles(problem, matrices, kernels.specs[first])) {
    const folded_matrices folded(problem, matrices, may_fold(kernels.specs[first]));
    if (const int tile = choose_tiles(problem, folded, size, kernels, first, options); tile >= 0)
      return plan_tiles(problem, folded, size, tile, kernels.specs[tile], options);
  }
  if (const maybe<channel_axes> few = as_channels(problem, matrices)) {
    if (const int channel = find(kernel_kind::channel);
        channel >= 0 && suits_channel_kernel(problem, matrices, *few, size, kernels.specs[channel]) &&
        options.keeps_waves(channel_shared_bytes(problem, *few), channel_threads)) {
      return plan_channels(problem, matrices, *few, channel, options);
    }
    if (const int plane = find(kernel_kind::plane); plane >= 0 && suits_plane_kernel(problem, *few, size)) {
      return plan_planes(problem, matrices, *few, plane, options);
    }
  }
  if (options.is_small_piece && suits_fitted_kernel(problem, matrices))
    return plan_fitted(problem, matrices, find(kernel_kind::fitted), options);
  if (const int word = find(kernel_kind::word); word >= 0 && mean_bytes(problem) <= options.aim.word_bytes) {
    const word_tiling tiling(problem, matrices);
    const kernel_spec& spec = kernels.specs[word];
    if (suits_word_kernel(problem, matrices, tiling, size, options.aim) &&
        options.keeps_waves(spec.static_shared_bytes, spec.threads)) {
      return plan_words(problem, matrices, tiling, word, spec.threads, options);
    }
  }
  if (size != tensor_size::small && !moves_rows(problem, size, options.aim) && !picks_elements(problem, options.aim) &&
      suits_spans(problem)) {
    if (const maybe<launch_plan> plan = plan_spans(problem, kernels, options)) return *plan;
  }
  const int direct = find(kernel_kind::direct);
  return plan_direct(problem, direct, kernels.specs[direct].items, options);
}

/// The problem's output is not empty, and `kernels` can move its unit.
inline launch_plan make_plan(const move_problem& problem, const kernel_list& kernels, const plan_options& options) {
  const tensor_size size = size_of(problem, options.aim);
  launch_plan plan = choose_kernel(problem, size, kernels, options);
  if (plan.is_split()) return plan;
  plan.overlap = plan_overlap(problem, plan, kernels.specs[plan.kernel].kind, options.aim);
  plan.deal = plan_deal(plan.blocks, plan.threads, size, options.aim);
  return plan;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
