// Finds a swizzle for a tabled gather, whose lanes have no one stride, by counting the bank conflicts of sample reads.
#pragma once

#include <utility>

#include "tilepose/plan/span/design.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// The distinct words of shared memory that some neighbouring lanes of the first tile ask for in one read.
class sample_read {
 public:
  /// Sample n starts at thread n * banks.
  sample_read(const move_problem& problem, const span_plan& plan, int banks, std::uint32_t sample) : banks_(banks) {
    using rotated = rotated_gather<tabled_gather>;
    const span_layout& layout = plan.layout;
    const std::uint32_t served_together = lesser(banks * bank_bytes / problem.in_bytes, banks);
    const int shift = floor_log2(problem.out_bytes);
    const std::uint32_t per_vector = chunk_bytes >> shift;
    const std::uint32_t first_thread = sample * banks;
    std::uint16_t seen[128] = {};  // by hash: a rare miss only counts a word twice
    tile_offset span{};
    for (std::uint32_t thread = first_thread; thread < first_thread + served_together; ++thread) {
      const std::uint32_t lane = thread & ((1U << layout.lane_shift) - 1);
      const auto mine = layout.assign(thread >> layout.lane_shift, lane, true);
      if (lane == 0) span = plan.start_of(plan.span_axes(), mine.span);
      const auto head = static_cast<std::uint32_t>(-(problem.out_start + span.global()) & (chunk_bytes - 1));
      const std::uint32_t turn = layout.rotates ? thread / rotated::lanes_per_turn * (per_vector / rotated::words) : 0;
      const std::uint32_t in_vector = (sample * 5 + turn) & (per_vector - 1);  // each sample reads another element
      const std::uint32_t element = (head >> shift) + mine.vector * per_vector + in_vector;
      // A word goes by its last byte, which is never 0.
      const auto word =
          static_cast<std::uint16_t>((layout.origin + span.staged() + plan.offset_in_span(element)) | (bank_bytes - 1));
      words_[size_] = word;
      size_ += std::exchange(seen[word * 0x9e3779b1U >> 25], word) != word ? 1 : 0;
    }
  }

  /// How many passes through the banks it takes: 1 without conflicts.
  [[nodiscard]] int passes(chunk_swizzle swizzle) const {
    std::uint8_t load[max_banks] = {};
    std::uint8_t most = 0;
    for (int i = 0; i < size_; ++i) most = greater(most, ++load[swizzle(words_[i]) / bank_bytes & (banks_ - 1)]);
    return most;
  }

 private:
  int banks_;
  int size_ = 0;
  std::uint16_t words_[max_banks];
};

/// Effort counts passes through the banks, in percent.
inline constexpr int conflict_free_effort = 100;

/// Tries other swizzles and rotation, unless the conflicts are few enough to hide behind memory. Wider elements need
/// fewer reads, and so can afford more of them. Returns the effort that is left.
inline int reduce_bank_conflicts(span_plan& plan, const move_problem& problem, const span_target& target) {
  span_layout& layout = plan.layout;
  const int banks = target.memory.banks;
  const int affordable = lesser(1 + problem.in_bytes, 4);
  if (layout.period.value == 1) return conflict_free_effort;  // a linear gather has the best swizzle already
  if (const int passes = sample_read(problem, plan, banks, 1).passes(layout.swizzle); passes <= affordable)
    return passes * conflict_free_effort;
  span_layout best = layout;
  int fewest = INT32_MAX;
  for (const bool rotates : {false, true}) {
    if (rotates && (!target.kernel.can_rotate || fewest <= 2 * affordable)) break;
    layout.rotates = rotates;
    const sample_read first(problem, plan, banks, 0);
    const sample_read second(problem, plan, banks, 2);
    // The stride of one chunk stands for no swizzle.
    for (int stride = chunk_bytes; stride <= chunk_swizzle::longest_stride;
         stride = greater(2 * stride, chunk_swizzle::window_bytes)) {
      const chunk_swizzle swizzle = chunk_swizzle::for_stride(stride);
      const int passes = first.passes(swizzle) + second.passes(swizzle);
      if (passes >= fewest) continue;
      fewest = passes;
      best.swizzle = swizzle;
      best.rotates = rotates;
    }
  }
  layout = best;
  return fewest * conflict_free_effort / 2;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
