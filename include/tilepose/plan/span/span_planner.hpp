// Which problems the span kernel takes, and how a design becomes its arguments. kernel/span/span_kernel.hpp explains
// the terms, and design.hpp lists the steps.
#pragma once

#include "tilepose/plan/span/bank_conflicts.hpp"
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
  bool input_has_neighbours = false;
  for (const move_axis& axis : problem) {
    if (axis.in_extent == 0 || magnitude(axis.index_step) > longest_index_step ||
        magnitude(axis.in_stride) * axis.in_extent > longest_reach ||
        magnitude(axis.out_stride) * axis.extent > longest_reach) {
      return false;
    }
    input_has_neighbours |= axis.in_stride == problem.in_bytes;
  }
  return input_has_neighbours && problem.axes[0].out_stride == problem.out_bytes && has_aligned_elements(problem);
}

/// A tile has the whole of a padded axis. Where that reaches far in the output, the padding gets a launch of its own.
inline std::optional<split_point> distant_padding(const move_problem& problem) {
  constexpr std::int64_t longest_padded_row = 1024;
  const int k = problem.padded_axis();
  if (k < 0 || problem.axes[k].extent * magnitude(problem.axes[k].out_stride) <= longest_padded_row) return {};
  return split_point{k, problem.axes[k].in_extent};
}

/// Calls visit(k, radix, global stride) for each entry of span_plan's tile axes.
template <class Visit>
void each_tile_axis(const move_problem& problem, const span_design& design, Visit visit) {
  for (const int k : design.staging.across) {
    visit(k, staged_steps(problem, design.box, design.seams, k), problem.axes[k].in_stride);
  }
  for (const int k : design.lanes.across) visit(k, design.box.steps[k], problem.axes[k].out_stride);
  for (const int k : design.seams.along) visit(k, design.box.steps[k], std::int64_t{0});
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
  return {product(design.staging.across, true), product(design.staging.along, true) * problem.in_bytes,
          product(design.lanes.across, false), span_bytes, span_bytes};
}

inline void write_tile_axes(span_plan& plan, const move_problem& problem, const span_design& design) {
  plan.counts.runs_end = static_cast<std::uint8_t>(design.staging.across.count);
  plan.counts.spans_end = static_cast<std::uint8_t>(plan.counts.runs_end + design.lanes.across.count);
  plan.counts.along_end = 0;
  each_tile_axis(problem, design, [&](int k, int radix, std::int64_t global_stride) {
    plan.tile_radices[plan.counts.along_end] = fast_divisor::of(radix);
    plan.tile_steps[plan.counts.along_end++] = tile_offset::of(global_stride, design.staging.strides[k]);
  });
}

inline void write_grid(span_plan& plan, const move_problem& problem, const span_design& design) {
  plan.grid.resize(design.grid.count);
  plan.counts.cuts = 0;
  std::int64_t weight = 1;
  for (int i = 0; i < design.grid.count; ++i) {
    const auto [k, parts] = design.grid.axes[i];
    const move_axis& axis = problem.axes[k];
    const std::uint32_t steps = design.box.steps[k];
    plan.grid.axes[i] = {fast_divisor::of(parts), steps * axis.in_stride, steps * axis.out_stride};
    if (design.box.is_cut(k)) {
      plan.cuts[plan.counts.cuts++] = {
          {fast_divisor::of(weight), plan.grid.axes[i].radix},
          steps,
          static_cast<std::uint32_t>(axis.extent - (parts - 1) * steps),
          static_cast<std::uint32_t>(k == design.seams.along.last() ? design.seams.halo_steps : 0),
          design.staging.along.has(k),
          design.seams.along.has(k)};
    }
    weight *= parts;
  }
}

/// The coordinate to which a step of axis k adds step_of(k). Its table is at `table`.
template <class StepOf>
span_coordinate coordinate_of(const move_problem& problem, const span_design& design, std::int64_t origin,
                              std::uint32_t table, StepOf step_of) {
  span_coordinate coordinate{};
  coordinate.origin = origin;
  coordinate.table = table;
  for (int i = 0; i < design.grid.count; ++i) {
    const int k = design.grid.axes[i].number;
    coordinate.grid_steps[i] = step_of(k) * design.box.steps[k];
  }
  std::uint32_t* next = coordinate.tile_steps;
  each_tile_axis(problem, design, [&](int k, int, std::int64_t) { *next++ = static_cast<std::uint32_t>(step_of(k)); });
  for (const int k : design.seams.along) coordinate.varies_in_span |= step_of(k) != 0;
  coordinate.period_step = static_cast<std::uint32_t>(step_of(design.seams.along.last()));
  return coordinate;
}

inline span_coordinates coordinates_of(const move_problem& problem, const span_design& design) {
  const int padded = problem.padded_axis();
  const std::uint32_t table_bytes = span_coordinate::table_bytes(design.layout);
  const std::uint32_t tables = design.layout.shared_bytes - 2 * table_bytes;
  return {
      coordinate_of(problem, design, problem.index_origin, tables, [&](int k) { return problem.axes[k].index_step; }),
      coordinate_of(problem, design, 0, tables + table_bytes, [&](int k) { return k == padded ? 1 : 0; }),
      padded < 0 ? 1 : static_cast<std::int32_t>(problem.axes[padded].in_extent)};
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
  if (is_worth_refining(design)) reduce_bank_conflicts(plan, problem, target);
  return launch;
}

/// Nothing, if no box fits. The problem suits spans.
inline std::optional<launch_plan> plan_spans(const move_problem& problem, const kernel_spec& spec, int kernel,
                                             const plan_options& options) {
  if (const std::optional<split_point> padding = distant_padding(problem)) return launch_plan(*padding);
  const auto make = [&]() -> std::optional<launch_plan> {
    const span_target target{options.aim, options.memory(), options.unit(), spec};
    const std::optional<span_design> design = design_spans(problem, target);
    if (!design) return std::nullopt;
    return plan_of_design(problem, *design, target, kernel, options);
  };
  return options.memo == nullptr ? make() : options.memo->recall(problem, spec, kernel, options, make);
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
