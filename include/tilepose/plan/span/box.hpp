// Step 1 of a span plan, the box: how many steps of each axis one block takes.
#pragma once

#include "tilepose/plan/options.hpp"
#include "tilepose/plan/span/neighbours.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// What every step plans for.
struct span_target {
  tuning aim;
  memory_geometry memory;
  compute_unit unit;
  kernel_spec kernel;
  bool any_pitch = false;  // leave room for runs at any distance in the input, not only at the problem's

  [[nodiscard]] bool moves_words() const { return kernel.kind == kernel_kind::byte; }
};

/// The box has an axis whole, cut, or not at all. It cuts at most one for the input's sake and one for the output's.
struct span_box {
  /// A longer period would cost more to tabulate than the loose ends that it saves.
  static constexpr std::int64_t max_period = 1024;

  /// One element.
  explicit span_box(const move_problem& problem) : span_box(problem, input_chain(problem)) {}

  axis_list input;   // the axes that a run can cover
  axis_list output;  // and those that a span can
  std::int64_t longest_run;
  int density;
  int rank;
  int elements = 1;
  int reads = 1;  // the same without the axes that repeat the input
  int axes_used = 0;
  int opened_axis = -1;  // has one step, and counts as cut all the same
  int steps[move_problem::max_axes];
  bool whole[move_problem::max_axes];

  [[nodiscard]] int in_bytes() const { return reads * density / input_chain::density_unit; }

  /// The room that the box would take with `count` steps of axis k. Repeats take none, but count for a little, so that
  /// a tile that fits in shared memory has at most 2^16 elements.
  [[nodiscard]] std::int64_t bytes_with(const move_problem& problem, int k, std::int64_t count) const {
    const std::int64_t new_reads = problem.axes[k].in_stride == 0 ? reads : reads / steps[k] * count;
    return greater(new_reads * density / input_chain::density_unit, elements / steps[k] * count * 3 / 4);
  }

  [[nodiscard]] bool is_cut(int k) const { return (steps[k] > 1 || k == opened_axis) && !whole[k]; }

  /// The axis that would lengthen a side's contiguous pieces, or -1.
  [[nodiscard]] int frontier(const axis_list& side) const {
    const int count = whole_axes(side);
    return count < side.count ? side.axes[count] : -1;
  }

  /// The axes along a side's contiguous pieces: the whole ones, and then one that is cut.
  [[nodiscard]] axis_list along(const axis_list& side) const {
    const int count = whole_axes(side);
    return side.first(count < side.count && is_cut(side.axes[count]) ? count + 1 : count);
  }

  /// The axes along a run. Those that repeat the input are among them, and add nothing to its length.
  [[nodiscard]] axis_list along_runs(const move_problem& problem) const {
    axis_list all = along(input);
    for (int k = 0; k < rank; ++k) {
      if (problem.axes[k].in_stride == 0 && (steps[k] > 1 || is_cut(k))) all.push_back(k);
    }
    return all;
  }

  /// The box's other axes, which number such pieces. A cut one is last, so a short tile has the first pieces.
  [[nodiscard]] axis_list across(const axis_list& pieces) const {
    axis_list others;
    axis_list cut;
    for (int k = 0; k < rank; ++k) {
      if ((steps[k] == 1 && !is_cut(k)) || pieces.has(k)) continue;
      (is_cut(k) ? cut : others).push_back(k);
    }
    for (const int k : cut) others.push_back(k);
    return others;
  }

  void resize(const move_problem& problem, int k, std::int64_t count) {
    axes_used += steps[k] == 1 ? 1 : 0;
    elements = elements / steps[k] * static_cast<int>(count);
    if (problem.axes[k].in_stride != 0) reads = reads / steps[k] * static_cast<int>(count);
    steps[k] = static_cast<int>(count);
    whole[k] = count == problem.axes[k].extent;
  }

 private:
  span_box(const move_problem& problem, const input_chain& chain)
      : input(chain.axes),
        output(contiguous_in_output(problem, max_period)),
        longest_run(chain.reach),
        density(chain.density),
        rank(problem.rank) {
    for (int k = 0; k < rank; ++k) {
      steps[k] = 1;
      whole[k] = false;
    }
  }

  [[nodiscard]] int whole_axes(const axis_list& side) const {
    int count = 0;
    while (count < side.count && whole[side.axes[count]]) ++count;
    return count;
  }
};

/// The bits that may be set in the address of a run.
inline std::uint64_t run_starts(const move_problem& problem, const span_box& box) {
  const axis_list along = box.along(box.input);
  std::uint64_t starts = problem.in_start;
  for (int k = 0; k < problem.rank; ++k) {
    const bool in_runs = along.has(k);
    if (in_runs && problem.axes[k].in_stride < 0) starts |= problem.in_bytes;  // the run starts with another element
    if (!in_runs || box.is_cut(k)) starts |= problem.axes[k].in_stride * (in_runs ? box.steps[k] : 1);
  }
  return starts;
}

/// A tile that has the whole of an axis which repeats the input reads that input once.
inline void take_short_repeats(span_box& box, const move_problem& problem) {
  constexpr int most_repeats = 8;
  for (int k = 0; k < problem.rank; ++k) {
    const move_axis& axis = problem.axes[k];
    if (axis.in_stride == 0 && axis.extent <= most_repeats * box.reads / box.elements && !box.whole[k])
      box.resize(problem, k, axis.extent);
  }
}

/// Doubles the box, always on the side whose pieces are shorter. Doubling keeps the pieces of aligned tensors aligned.
inline void grow(span_box& box, const move_problem& problem, const tuning& aim) {
  constexpr std::int64_t finished = INT64_MAX;
  for (;;) {
    const int in = box.frontier(box.input);
    const int out = box.frontier(box.output);
    // Scaled so that the two are equal when they have the aspect that is aimed for. A run that is written many times
    // is less of the traffic, and may be so much shorter.
    const std::int64_t repeats = lesser(box.elements / box.reads, 64);
    const std::int64_t run =
        in < 0 ? finished : box.steps[in] * magnitude(problem.axes[in].in_stride) * aim.span_aspect_percent * repeats;
    const std::int64_t span = out < 0 ? finished : box.steps[out] * problem.axes[out].out_stride * 100;
    const bool long_enough = lesser(run, span) >= std::int64_t{aim.span_run_bytes} * aim.span_aspect_percent;
    if (long_enough && 3 * (box.in_bytes() + box.elements * problem.out_bytes) >= 4 * aim.span_least_bytes) return;
    int k = span < run ? out : in;
    if (k < 0) {  // both sides are as long as they can be, so any other axis will do
      for (k = 0; k < problem.rank && box.whole[k];) ++k;
    }
    if (k == problem.rank || (box.steps[k] == 1 && box.axes_used == span_plan::max_box_axes)) return;
    const std::int64_t doubled = lesser(problem.axes[k].extent, 2 * std::int64_t{box.steps[k]});
    if (box.bytes_with(problem, k, doubled) > aim.span_tile_bytes) return;
    box.resize(problem, k, doubled);
  }
}

/// An axis with at most so many parts is better taken whole.
inline constexpr std::int64_t few_parts = 3;

/// Halves the spans, if that makes room for the whole of an input axis that would have a few unaligned parts.
inline void yield_to_whole_runs(span_box& box, const move_problem& problem, const tuning& aim, int line_bytes) {
  const int in = box.frontier(box.input);
  const int out = box.frontier(box.output);
  if (in < 0 || out < 0 || in == out || box.steps[out] < 2) return;
  const move_axis& axis = problem.axes[in];
  if (axis.extent > few_parts * box.steps[in] || (axis.extent * axis.in_stride & (line_bytes - 1)) == 0) return;
  const std::int64_t whole_bytes = box.bytes_with(problem, in, axis.extent);
  if (whole_bytes <= aim.span_whole_bytes || whole_bytes / 2 > aim.span_whole_bytes) return;
  if (box.steps[out] / 2 * problem.axes[out].out_stride < line_bytes) return;
  box.resize(problem, out, box.steps[out] / 2);
  box.resize(problem, in, axis.extent);
}

/// Takes the whole of axis k, which is a side's frontier, if there is room. Otherwise it makes the parts of that axis
/// about equal, in multiples that keep the alignment which the side has, and at least `least_alignment`.
inline void settle(span_box& box, const move_problem& problem, int k, axis_field stride, int least_alignment,
                   int most_bytes) {
  if (k < 0 || box.steps[k] == 1) return;
  const move_axis& axis = problem.axes[k];
  if (axis.extent <= few_parts * box.steps[k] && box.bytes_with(problem, k, axis.extent) <= most_bytes) {
    return box.resize(problem, k, axis.extent);
  }
  constexpr int best_alignment = 256;
  const int alignment = greater(alignment_of(axis.extent * axis.*stride, best_alignment), least_alignment);
  std::int64_t multiple = alignment / alignment_of(axis.*stride, alignment);
  while (multiple > box.steps[k]) multiple /= 2;
  const std::int64_t even = divide_up(axis.extent, divide_up(axis.extent, box.steps[k]));
  box.resize(problem, k, lesser(round_up(even, multiple), box.steps[k]));
}

/// Short unaligned spans of whole axes would share a sector at each end. If the box also has one step of the next
/// axis, they count as cut, and so get seams.
inline void open_next_output_axis(span_box& box, const move_problem& problem, int seam_bytes) {
  constexpr std::int64_t longest_span = 1024;  // past this, the shared sectors are too few to matter
  const int k = box.frontier(box.output);
  if (k < 0 || box.steps[k] > 1 || k == box.frontier(box.input) || box.axes_used == span_plan::max_box_axes) return;
  const std::int64_t span_bytes = problem.axes[k].out_stride;
  if (span_bytes < 2 * seam_bytes || span_bytes > longest_span) return;
  if (((problem.out_start | span_bytes) & (seam_bytes - 1)) != 0) box.opened_axis = k;
}

inline span_box choose_box(const move_problem& problem, const tuning& aim, const memory_geometry& memory) {
  span_box box(problem);
  if (const int k = problem.padded_axis(); k >= 0) box.resize(problem, k, problem.axes[k].extent);
  take_short_repeats(box, problem);
  grow(box, problem, aim);
  yield_to_whole_runs(box, problem, aim, memory.line_bytes);
  settle(box, problem, box.frontier(box.output), &move_axis::out_stride, aim.span_seam_bytes, aim.span_whole_bytes);
  settle(box, problem, box.frontier(box.input), &move_axis::in_stride, chunk_bytes, aim.span_whole_bytes);
  open_next_output_axis(box, problem, aim.span_seam_bytes);
  return box;
}

/// Takes about an eighth off the cut axis with the longer pieces. False if no cut axis can spare that.
inline bool trim(span_box& box, const move_problem& problem) {
  constexpr int eighths = 8;
  const int in = box.frontier(box.input);
  const int out = box.frontier(box.output);
  const auto length = [&](int k, axis_field stride) {
    return k < 0 || box.steps[k] < eighths ? 0 : box.steps[k] * magnitude(problem.axes[k].*stride);
  };
  const std::int64_t run_bytes = length(in, &move_axis::in_stride);
  const std::int64_t span_bytes = length(out, &move_axis::out_stride);
  if (run_bytes == 0 && span_bytes == 0) return false;
  const int k = span_bytes >= run_bytes ? out : in;
  box.resize(problem, k, box.steps[k] - (1 << floor_log2(box.steps[k])) / eighths);
  return true;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
