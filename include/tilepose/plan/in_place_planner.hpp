// Which method transposes a batch in place, and how much workspace that takes.
#pragma once

#include "tilepose/core/checks.hpp"
#include "tilepose/kernel/in_place/whole_kernel.hpp"
#include "tilepose/plan/options.hpp"
#include "tilepose/plan/tiling_planner.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

struct matrix_batch {
  std::int64_t count, rows, cols, element_bytes;

  [[nodiscard]] std::int64_t matrix_bytes() const { return rows * cols * element_bytes; }
  [[nodiscard]] std::int64_t bytes() const { return count * matrix_bytes(); }
  /// A single row and a single column have the same bytes.
  [[nodiscard]] bool moves_nothing() const { return count == 0 || rows <= 1 || cols <= 1; }
};

inline status check_in_place_extents(const index_list& extents, std::int64_t element_bytes) {
  constexpr std::int64_t most_bytes = std::int64_t{1} << 45;  // keeps the relay kernel's counts below 2^31
  if (extents.size() != 3) {
    return failure(status_code::shape_mismatch, "extents has %zu values; transpose_in_place takes {batch, rows, cols}",
                   extents.size());
  }
  if (status shape = check_extents("extents", extents, element_bytes); !shape.ok() || is_empty(extents)) return shape;
  const std::int64_t bytes = extents[0] * extents[1] * extents[2] * element_bytes;
  if (bytes <= most_bytes) return {};
  return failure(status_code::size_overflow, "extents make %lld bytes; the limit in place is 2^45", printable(bytes));
}

/// The whole kernel keeps each byte's place in its line, so it needs up to a line more at each end.
constexpr std::int64_t whole_shared_bytes(std::int64_t bytes) {
  return round_up(bytes, word_swizzle::line_bytes) + word_swizzle::line_bytes;
}

inline in_place_tiling tiling_for(const matrix_batch& all, std::int64_t room) {
  return plan_tiling(lesser(all.rows, all.cols), greater(all.rows, all.cols), all.element_bytes, room);
}

/// Enough to align the workspace, and to widen a copy into it to whole sectors.
inline constexpr std::int64_t workspace_slack = 2 * workspace_alignment;

/// The same on every device, so that it may be asked before one is chosen.
inline std::int64_t needed_workspace(const matrix_batch& all, std::int64_t small_workspace_bytes) {
  if (all.moves_nothing() || all.rows == all.cols) return 0;
  if (whole_shared_bytes(all.matrix_bytes()) <= lesser(small_workspace_bytes, max_shared_bytes)) return 0;
  const std::int64_t room = greater(small_workspace_bytes, all.bytes() / 50) - workspace_slack;
  if (all.matrix_bytes() <= room) {
    const std::int64_t matrices = greater((small_workspace_bytes - workspace_slack) / all.matrix_bytes(), 1);
    return lesser(matrices, all.count) * all.matrix_bytes() + workspace_slack;
  }
  return tiling_for(all, room).workspace_bytes() + workspace_slack;
}

/// Spreads the reads of the whole kernel over the banks. Lanes read down a column, a stride of 2^k * odd words apart,
/// so only the bits from k up tell them apart. Those go to the bits below k.
inline word_swizzle swizzle_for(const matrix_batch& all) {
  constexpr int bank_bits = 5;
  const std::int64_t element_words = greater(all.element_bytes / bank_bytes, 1);
  const int k = __builtin_ctzll(all.cols * element_words);
  // The lowest bits are left to the lanes that read neighbours: words of an element, or of a short column's row.
  const std::int64_t neighbours = k < bank_bits ? element_words : greater(least_wave_size / all.rows, element_words);
  const int kept = lesser(floor_log2(neighbours), k);
  const std::uint32_t words = (1U << lesser(k, bank_bits)) - (1U << kept);
  return {static_cast<std::uint32_t>(greater(k, bank_bits) - (k < bank_bits ? 0 : kept)), words * bank_bytes};
}

struct whole_plan {
  std::int64_t block_bytes;
  int threads;
  gather_walk walk;
  int blocks_ahead;
};

inline whole_plan plan_whole(const matrix_batch& all, const plan_options& options) {
  const tuning& aim = options.aim;
  const std::int64_t one = all.matrix_bytes();
  const bool is_alone = one >= aim.whole_alone_bytes;
  const std::int64_t bytes = is_alone ? one : lesser(greater(aim.whole_block_bytes / one, 1), all.count) * one;
  const auto threads_for = [](std::int64_t wanted) {
    return lesser(round_up(wanted, max_wave_size), max_block_threads);
  };
  const std::int64_t wanted_step = threads_for(divide_up(bytes, aim.whole_thread_bytes)) * bank_bytes;

  // A step is whole elements or whole matrices, and whole words: if it has the room, whole lines.
  std::int64_t period = is_alone ? all.element_bytes : one;
  while (period % bank_bytes != 0 || (period % word_swizzle::line_bytes != 0 && 2 * period <= wanted_step)) period *= 2;
  const std::int64_t step = greater(wanted_step / period, 1) * period;
  const std::int64_t modulus = is_alone ? one - all.element_bytes : 0;
  return {bytes,
          static_cast<int>(threads_for(lesser(step, wanted_step) / bank_bytes)),
          {static_cast<std::uint32_t>(step), static_cast<std::uint32_t>(is_alone ? step * all.cols % modulus : step),
           static_cast<std::uint32_t>(modulus)},
          options.unit().blocks_with(static_cast<int>(whole_shared_bytes(bytes))) > 1 ? 0 : aim.whole_blocks_ahead};
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
