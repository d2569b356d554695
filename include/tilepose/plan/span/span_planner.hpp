// Which problems the span kernel takes, and how a design becomes its arguments. kernel/span/span_kernel.hpp explains
// the terms, and design.hpp lists the steps.
#pragma once

#include "tilepose/plan/braid_planner.hpp"
#include "tilepose/plan/span/bank_conflicts.hpp"
#include "tilepose/plan/span/echo.hpp"
#include "tilepose/plan/span/span_memo.hpp"
#include "tilepose/plan/split.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// The span kernel needs whole aligned elements, neighbours on both sides, and offsets that fit its tables.
inline bool suits_spans(const move_problem& problem) {
  // The reaches of a tile's axes add up in a tile_offset.
  constexpr std::int64_t longest_reach = tile_offset::global_limit / 32;
  // Across the at most 2^16 steps of a tile, an index stays within the 32 bits of its table.
  constexpr std::int64_t longest_index_step = 1 << 15;
  // A shorter span is mostly loose ends.
  constexpr int least_span_bytes = 2 * chunk_bytes;
  bool input_has_neighbours = false;
  for (const move_axis& axis : problem) {
    if (axis.in_extent == 0 || magnitude(axis.index_step) > longest_index_step ||
        magnitude(axis.in_stride) * axis.in_extent > longest_reach ||
        magnitude(axis.out_stride) * axis.extent > longest_reach) {
      return false;
    }
    input_has_neighbours |= axis.in_stride != 0 && magnitude(axis.in_stride) < problem.in_bytes + least_skipped_gap;
  }
  return input_has_neighbours && problem.contiguous_out_bytes() >= least_span_bytes && has_aligned_elements(problem);
}

/// A tile has the whole of a padded axis. Where that reaches far in the output, the padding gets a launch of its own.
inline maybe<split_point> distant_padding(const move_problem& problem) {
  constexpr std::int64_t longest_padded_row = 1024;
  const int k = problem.padded_axis();
  if (k < 0 || problem.axes[k].extent * magnitude(problem.axes[k].out_stride) <= longest_padded_row) return {};
  return split_point{k, problem.axes[k].in_extent};
}

inline tile_sizes uncut_sizes(const move_problem& problem, const span_design& design) {
  const span_box& box = design.box;
  const auto product = [&](const axis_list& axes, bool staged) {
    std::uint32_t all = 1;
    for (const int k : axes)
      all *= box.is_cut(k) ? 1 : staged ? staged_steps(problem, box, design.seams, k) : box.steps[k];
    return all;
  };
  const std::uint32_t span_bytes = product(design.seams.along, false) * problem.out_bytes;
  tile_sizes sizes{product(design.staging.across, true),
                   static_cast<std::uint32_t>(problem.in_bytes),
                   0,
                   product(design.lanes.across, false),
                   span_bytes,
                   span_bytes};
  for (const int k : design.staging.along) {
    const int reach =
        box.is_cut(k) ? 0
                      : (staged_steps(problem, box, design.seams, k) - 1) * static_cast<int>(problem.axes[k].in_stride);
    sizes.run_bytes += magnitude(reach);
    sizes.run_lead += greater(-reach, 0);
  }
  return sizes;
}

inline void write_tile_axes(span_plan& plan, const move_problem& problem, const span_design& design) {
  const int* const run_strides = design.staging.strides;
  std::uint8_t count = 0;
  // Lists these axes with their steps on one side, if any, and returns the end of the list.
  const auto list = [&](const axis_list& axes, axis_field global_stride, const int* staged_strides, bool with_halo) {
    for (const int k : axes) {
      const int radix = with_halo ? staged_steps(problem, design.box, design.seams, k) : design.box.steps[k];
      plan.tile_radices[count] = short_divisor::of(radix);
      plan.tile_steps[count++] =
          tile_offset::of(global_stride == nullptr ? 0 : problem.axes[k].*global_stride, staged_strides[k]);
    }
    return count;
  };
  plan.counts.runs_end = list(design.staging.across, &move_axis::in_stride, run_strides, true);
  plan.counts.spans_end =
      list(design.lanes.across, &move_axis::out_stride, design.columns ? design.columns->strides : run_strides, false);
  plan.counts.along_end = list(design.seams.along, nullptr, run_strides, false);
}

inline void write_grid(span_plan& plan, const move_problem& problem, const span_design& design) {
  plan.grid.resize(design.grid.count);
  plan.counts.cuts = 0;
  std::int64_t weight = 1;
  for (int i = 0; i < design.grid.count; ++i) {
    const auto [k, parts] = design.grid.axes[i];
    const move_axis& axis = problem.axes[k];
    const std::uint32_t steps = design.box.steps[k];
    plan.grid.axes[i] = {compact_divisor::of(parts), steps * axis.in_stride, steps * axis.out_stride};
    if (design.box.is_cut(k)) {
      plan.cuts[plan.counts.cuts++] = {
          digit_selector::of(weight, parts),
          steps,
          static_cast<std::uint32_t>(axis.extent - (parts - 1) * steps),
          static_cast<std::uint32_t>(k == design.seams.along.last() ? design.seams.halo_steps : 0),
          design.staging.along.has(k) ? static_cast<std::int32_t>(axis.in_stride) : 0,
          design.staging.along.has(k) ? tile_cut::lengthens_runs : tile_cut::adds_runs,
          design.seams.along.has(k) ? tile_cut::lengthens_spans : tile_cut::adds_spans};
    }
    weight *= parts;
  }
}

/// The coordinate to which a step of axis k adds step_of(k). Its table is at `table`.
template <class StepOf>
span_coordinate coordinate_of(const span_design& design, std::uint32_t table, StepOf step_of) {
  span_coordinate coordinate{};
  coordinate.table = table;
  std::uint32_t* next = coordinate.tile_steps;
  for (const int k : design.lanes.across) *next++ = static_cast<std::uint32_t>(step_of(k));
  for (const int k : design.seams.along) {
    coordinate.period_step = *next++ = static_cast<std::uint32_t>(step_of(k));
    coordinate.varies_in_span |= step_of(k) != 0;
  }
  return coordinate;
}

inline span_coordinates coordinates_of(const move_problem& problem, const span_design& design) {
  const int padded = problem.padded_axis();
  const std::uint32_t table_bytes = span_coordinate::table_bytes(design.layout);
  const std::uint32_t tables = design.layout.shared_bytes - 2 * table_bytes;
  span_coordinates all{problem.index_origin,
                       {},
                       coordinate_of(design, tables, [&](int k) { return problem.axes[k].index_step; }),
                       coordinate_of(design, tables + table_bytes, [&](int k) { return k == padded ? 1 : 0; }),
                       padded < 0 ? 1 : static_cast<std::int32_t>(problem.axes[padded].in_extent)};
  for (int i = 0; i < design.grid.count; ++i) {
    const int k = design.grid.axes[i].number;
    all.index_grid_steps[i] = problem.axes[k].index_step * design.box.steps[k];
  }
  return all;
}

inline launch_plan plan_of_design(const move_problem& problem, const span_design& design, const span_target& target,
                                  int kernel, const plan_options& options) {
  const span_grid& grid = design.grid;
  launch_plan launch = grid.fits_kernel() ? launch_or_split(problem, kernel, grid.blocks, design.threads, options)
                                          : launch_plan(halve(problem));
  if (launch.is_split()) return launch;
  launch.dynamic_shared_bytes = design.layout.shared_bytes;
  launch.spans.readable = problem.in_range(0);
  if (target.kernel.needs_coordinates) launch.spans.coordinates = coordinates_of(problem, design);

  span_plan& plan = launch.spans.plan;
  plan.uncut = uncut_sizes(problem, design);
  plan.layout = design.layout;
  plan.counts.most_runs = static_cast<std::uint16_t>(design.staging.runs);  // each has a place in shared memory
  plan.counts.unaligned_spans = design.seams.unaligned;
  write_tile_axes(plan, problem, design);
  write_grid(plan, problem, design);
  if (grid.count > 1) {
    const move_axis& first = problem.axes[grid.axes[0].number];
    braid_at_slow_pitch(plan.grid, span_plan::strands, first.extent, first.in_stride, options.aim);
  }
  launch.spans.shortcuts = {};
  if (design.columns) launch.spans.patches = design.columns->patches;
  return launch;
}

/// The byte kernel's design for the same box, if that takes less than the gather's `effort`. It has no seams, so it
/// wants few and long spans.
inline maybe<span_design> design_by_words(const move_problem& problem, const span_design& gathered, int effort,
                                          const span_target& target) {
  constexpr int most_spans = 8;
  constexpr int columns_of_set_up = 16;  // a row's entry in the table costs as much as so many of its bytes
  if (effort <= target.aim.byte_effort || gathered.lanes.spans > most_spans ||
      !is_matrix(problem, gathered.box, gathered.seams)) {
    return {};
  }
  const span_design design(problem, gathered.box, target);
  const patch_plan& patches = design.columns->patches;
  const std::int64_t work = std::int64_t{patches.pitch} * (patches.columns() + columns_of_set_up);
  const bool wins = work * target.aim.byte_effort < std::int64_t{effort} * design.box.elements;
  return wins && design.fits_block(target) ? design : maybe<span_design>();
}

/// Whether a span of bytes is made of rows that row_gather can take, and should.
inline bool has_long_rows(const move_problem& problem, const span_design& design, const tuning& aim) {
  const int first = design.seams.along.axes[0];
  return design.seams.along.count > 1 && magnitude(design.staging.strides[first]) <= 1 &&
         problem.axes[first].extent >= aim.span_row_bytes;
}

inline maybe<launch_plan> make_span_plan(const move_problem& problem, const kernel_list& kernels, span_kernels numbers,
                                         const plan_options& options, std::int64_t echo = 0) {
  span_target target{options.aim, options.memory(), options.unit(), kernels.specs[numbers.span]};
  target.kernel.can_rotate &= echo == 0;
  const maybe<span_design> design = design_spans(problem, target);
  if (!design) return {};
  launch_plan launch = plan_of_design(problem, *design, target, numbers.span, options);
  if (launch.is_split()) return launch;
  launch.spans.shortcuts.echo = echo;
  if (numbers.byte >= 0 && has_long_rows(problem, *design, options.aim)) {
    const int first = design->seams.along.axes[0];
    launch.spans.shortcuts = {echo, short_divisor::of(design->box.steps[first]), design->staging.strides[first]};
    return launch;
  }
  const int effort = is_worth_refining(design->grid) ? reduce_bank_conflicts(launch.spans.plan, problem, target)
                                                     : conflict_free_effort;
  if (numbers.byte < 0 || echo != 0) return launch;
  target.kernel = kernels.specs[numbers.byte];
  const maybe<span_design> by_words = design_by_words(problem, *design, effort, target);
  return by_words ? plan_of_design(problem, *by_words, target, numbers.byte, options) : launch;
}

/// Nothing, unless the span kernel moves half of a broadcast in one launch.
inline maybe<launch_plan> make_echoed_plan(const move_problem& problem, const kernel_list& kernels,
                                           span_kernels numbers, const plan_options& options) {
  if (!kernels.specs[numbers.span].moves_bits) return {};
  const maybe<echoed_half> echoed = halve_repeats(problem, options.aim);
  if (!echoed || !suits_spans(echoed->half)) return {};
  const maybe<launch_plan> half = make_span_plan(echoed->half, kernels, numbers, options, echoed->echo);
  return half && !half->is_split() ? half : maybe<launch_plan>();
}

/// Nothing, if the list has no span kernel or no box fits. The problem suits spans.
inline maybe<launch_plan> plan_spans(const move_problem& problem, const kernel_list& kernels,
                                     const plan_options& options) {
  const span_kernels numbers{kernels.find(kernel_kind::span, problem.in_bytes),
                             kernels.find(kernel_kind::byte, problem.in_bytes)};
  if (numbers.span < 0) return {};
  if (const maybe<split_point> padding = distant_padding(problem)) return launch_plan(*padding);
  const auto make = [&] {
    const maybe<launch_plan> echoed = make_echoed_plan(problem, kernels, numbers, options);
    return echoed ? echoed : make_span_plan(problem, kernels, numbers, options);
  };
  if (options.memo == nullptr) return make();
  return options.memo->recall(problem, kernels.specs[numbers.span], numbers, options, make);
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
