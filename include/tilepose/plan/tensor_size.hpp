// Classes of size. A small tensor's time is mostly the start of a kernel, and a large one's is mostly memory's.
#pragma once

#include "tilepose/core/move_problem.hpp"
#include "tilepose/plan/tuning.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

enum class tensor_size { small, medium, large };

/// The mean size of the input and the output. It is capped above every limit of a tuning row, so as not to overflow.
inline std::int64_t mean_bytes(const move_problem& problem) {
  return lesser(problem.elements(), std::int64_t{INT32_MAX} + 1) *
         (std::int64_t{problem.in_bytes} + problem.out_bytes) / 2;
}

inline tensor_size size_of(std::int64_t bytes, const tuning& aim) {
  if (bytes <= aim.small_bytes) return tensor_size::small;
  return bytes <= aim.medium_bytes ? tensor_size::medium : tensor_size::large;
}
inline tensor_size size_of(const move_problem& problem, const tuning& aim) { return size_of(mean_bytes(problem), aim); }

/// Up to this size the span kernel's few blocks leave most of the GPU idle, so another kernel need not be good to win.
inline bool is_nearly_small(const move_problem& problem, const tuning& aim) {
  return mean_bytes(problem) / 2 <= aim.small_bytes;
}

/// The upper half of the medium sizes, whose input and output only just fit in the cache.
inline bool is_nearly_large(const move_problem& problem, const tuning& aim) {
  return mean_bytes(problem) > aim.medium_bytes / 2 && mean_bytes(problem) <= aim.medium_bytes;
}

/// On a small tensor, the direct kernel's many short threads finish sooner than a few tiles do.
inline bool has_enough_tiles(tensor_size size, std::int64_t tiles) {
  constexpr int least_tiles = 16;
  return size != tensor_size::small || tiles >= least_tiles;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
