// The five steps of a span plan, one after the other, and the search for a box whose result fits in a block.
#pragma once

#include "tilepose/core/maybe.hpp"
#include "tilepose/kernel/span/coordinates.hpp"
#include "tilepose/plan/span/grid.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// The fewest threads that meet the tuning's two limits: on the waves of a unit, and on the chunks of a thread.
inline int least_threads(const span_layout& layout, int runs, const span_target& target) {
  const tuning& aim = target.aim;
  const int blocks = greater(target.unit.blocks_with(static_cast<int>(layout.shared_bytes)), 1);
  const int for_waves = divide_up(aim.least_waves, blocks) * target.unit.wave_size;
  const int chunks = runs * static_cast<int>(layout.chunks_per_run.value);
  const int for_chunks = aim.span_thread_chunks == 0 ? 0 : divide_up(chunks, aim.span_thread_chunks);
  return round_up(greater(for_waves, for_chunks), max_wave_size);
}

/// As many crews as there are runs, or else the fewest that need no more turns. A crew copies at least a line at a
/// time, unless runs are shorter.
inline void form_crews(span_layout& layout, const span_staging& staging, int threads) {
  constexpr int line_chunks = chunk_swizzle::window_bytes / chunk_bytes;
  const int least_crew = lesser(line_chunks, 1 << floor_log2(2 * staging.chunks_per_run - 1));
  const int most_crews = threads / least_crew;
  const int crews = divide_up(staging.runs, divide_up(staging.runs, most_crews));
  layout.crews = crews;
  layout.crew_threads = short_divisor::of(most_crews / crews * least_crew);
}

/// All that follows from a box.
struct span_design {
  span_design(const move_problem& problem, const span_box& chosen, const span_target& target)
      : box(chosen),
        seams(place_seams(problem, box, target.aim.span_seam_bytes, !target.moves_words())),
        staging(stage_runs(problem, box, seams, target)),
        columns(target.moves_words() ? column_staging(problem, box, seams, staging) : maybe<column_staging>()),
        lanes(columns ? assign_lanes(problem, box, seams, *columns, target)
                      : assign_lanes(problem, box, seams, staging, target)),
        grid(order_blocks(problem, box, lanes, target)) {
    describe_tile(target);
    const std::uint32_t run_table_bytes = run_entry::bytes * staging.runs;
    int wanted_threads = grid.threads;
    if (columns) {
      layout.place_tables(columns->bytes, round_up(run_table_bytes, chunk_bytes), columns->patches.pitch * bank_bytes);
      wanted_threads = round_up(static_cast<int>(columns->patches.threads()), target.unit.wave_size);
    } else {
      layout.place_tables(staging.bytes, run_table_bytes, offset_rows::place_of(layout.offset_count()));
    }
    if (target.kernel.needs_coordinates) layout.shared_bytes += 2 * span_coordinate::table_bytes(layout);
    threads = greater(wanted_threads, least_threads(layout, staging.runs, target));
    form_crews(layout, staging, threads);
  }

  span_box box;
  span_seams seams;
  span_staging staging;
  maybe<column_staging> columns;
  span_lanes lanes;
  span_grid grid;
  span_layout layout{};
  int threads = 0;

  /// This also keeps every staged offset, those of padding included, within max_staged.
  [[nodiscard]] bool fits_block(const span_target& target) const {
    return layout.shared_bytes <= max_shared_bytes && staging.bytes + staging.padding_bytes <= max_shared_bytes &&
           threads <= target.kernel.threads;
  }

 private:
  void describe_tile(const span_target& target) {
    layout.chunks_per_run = fast_divisor::of(staging.chunks_per_run);
    layout.spans = fast_divisor::of(lanes.spans);
    layout.period = fast_divisor::of(lanes.period);
    layout.period_step = lanes.period_step;
    layout.origin = staging.origin;
    layout.lane_shift = floor_log2(lanes.group_lanes);
    layout.spread_shift = lanes.spread_shift;
    layout.seam_bytes = seams.seam_bytes;
    layout.sector_bytes = target.memory.sector_bytes;
    layout.rotates = lanes.rotates;
    layout.shuffled_spans = lanes.shuffles ? lanes.spans / 16 * 16 : 0;
    // Of a short row, much of the first and the last line may never be needed.
    layout.fetches = box.longest_run >= 4 * target.memory.line_bytes ? fetch::whole_lines : fetch::sectors;
    layout.swizzle = chunk_swizzle::for_stride(lanes.lane_stride);
  }
};

/// Short runs, halos and tables take more room than the elements do. So a box may have to be trimmed, or else chosen
/// again at half the size. A design with too large a grid is returned as it is, for the caller to split the problem.
inline maybe<span_design> first_design_that_fits(const move_problem& problem, const span_target& target) {
  constexpr int least_box_bytes = 64;
  constexpr int most_trims = 3;
  maybe<span_design> design;
  tuning aim = target.aim;
  for (int most = max_shared_bytes; most >= least_box_bytes; most /= 2) {
    aim.span_tile_bytes = lesser(aim.span_tile_bytes, most);
    aim.span_whole_bytes = lesser(aim.span_whole_bytes, most);
    span_box box = choose_box(problem, aim, target.memory);
    if (box.along(box.input).count == 0 || box.along(box.output).count == 0) break;
    int trims = 0;
    do {
      design.emplace(problem, box, target);
      if (design->fits_block(target) || !design->grid.fits_kernel()) return design;
    } while (trims++ < most_trims && trim(box, problem));
  }
  return {};
}

/// With fewer blocks, a better plan would take longer to find than it saves.
inline bool is_worth_refining(const span_grid& grid) { return grid.fits_kernel() && grid.blocks >= 512; }

/// Nothing, if no box fits.
inline maybe<span_design> design_spans(const move_problem& problem, const span_target& target) {
  constexpr std::int64_t frequent_sharing_bytes = 1024;
  constexpr int long_spans_percent = 800;  // on the H200, anything from 400 to 1600 is as good
  maybe<span_design> design = first_design_that_fits(problem, target);
  if (design && is_worth_refining(design->grid) && design->seams.bytes_per_shared_sector < frequent_sharing_bytes) {
    // Shared sectors cost more than short runs do. So try longer spans, and keep them if they share far fewer.
    span_target lengthened = target;
    lengthened.aim.span_aspect_percent = long_spans_percent;
    const maybe<span_design> other = first_design_that_fits(problem, lengthened);
    if (other && other->grid.fits_kernel() &&
        other->seams.bytes_per_shared_sector / 2 >= design->seams.bytes_per_shared_sector) {
      design = other;
    }
  }
  return design;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
