// Plans for pieces that share a launch. The ordinary planner makes them, but each piece is judged as a part of the
// whole, which is what fills the GPU.
#pragma once

#include "tilepose/plan/planner.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// What the pieces of a call have in common. Unless the whole is large, a second launch costs more than the best kernel
/// saves. So they settle for one that all can take.
class piece_survey {
 public:
  /// The problem has been merged as bytes, and is spent afterwards.
  void add(move_problem& problem) {
    bytes_ = lesser(bytes_ + mean_bytes(problem), INT64_MAX / 2);
    problem.widen(problem.widest_unit());
    const matrix_axes matrices(problem);
    if (matrices.col_axis < 0) {
      row_unit_ = lesser(row_unit_, greater(problem.in_bytes, bank_bytes));
    } else {
      all_have_whole_vectors_ &= has_whole_vectors(problem, matrices);
    }
  }

  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

  /// For a problem as add() takes it. Only rows that stay rows are moved in narrower units than they could be.
  [[nodiscard]] int unit_for(const move_problem& problem, const tuning& aim) const {
    const int own = problem.widest_unit();
    return own == 1 || problem.axes[0].extent == own || is_large(aim) ? own : lesser(own, row_unit_);
  }

  [[nodiscard]] bool allows_tiles(const tuning& aim) const { return all_have_whole_vectors_ || is_large(aim); }

 private:
  [[nodiscard]] bool is_large(const tuning& aim) const { return size_of(bytes_, aim) == tensor_size::large; }

  std::int64_t bytes_ = 0;
  int row_unit_ = widest_access;
  bool all_have_whole_vectors_ = true;
};

/// Whether every place of the problem, and all its axes, fit a short_walk.
inline bool has_short_places(const move_problem& problem) {
  const byte_range in = problem.in_range(0), out = problem.out_range(0);
  return greater(in.end - in.begin, out.end - out.begin) <= INT32_MAX && problem.rank < short_walk::capacity;
}

/// Nothing, for a piece that is better off with a launch of its own. `kernels` are those that pieces can share.
inline maybe<launch_plan> plan_piece(const move_problem& piece, std::int64_t whole_bytes, const kernel_list& kernels,
                                     plan_options options) {
  options.is_small_piece = is_nearly_small(piece, options.aim);
  const std::int64_t shares = greater(whole_bytes / mean_bytes(piece), 1);
  options.aim.small_bytes = static_cast<int>(options.aim.small_bytes / shares);
  options.aim.large_tile_blocks = static_cast<int>(options.aim.large_tile_blocks / shares);

  const launch_plan plan = choose_kernel(piece, size_of(piece, options.aim), kernels, options);
  if (plan.is_split()) return {};
  if (kernels.specs[plan.kernel].kind != kernel_kind::direct) return plan;
  // The direct kernel also gets what would suit a kernel that pieces cannot share.
  const bool has_wide_rows = piece.rank > 0 && piece.axes[0].in_stride == piece.in_bytes &&
                             piece.in_bytes >= bank_bytes &&
                             piece.axes[0].extent * piece.in_bytes >= options.memory().line_bytes / 2;
  const bool suits = options.is_small_piece || has_wide_rows || picks_elements(piece, options.aim);
  return suits && has_short_places(piece) ? maybe<launch_plan>(plan) : maybe<launch_plan>();
}

/// How many blocks of a piece run before the next piece's do. Few let the parts of a sector meet in the cache, and more
/// keep a large tensor's accesses together.
inline std::uint32_t slots_per_piece(std::int64_t bytes, const tuning& aim) {
  return size_of(bytes, aim) == tensor_size::large ? 64 : 8;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
