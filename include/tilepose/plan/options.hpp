// What a plan is made from, besides the problem: a target, options, and the kernels that the caller has compiled.
#pragma once

#include "tilepose/block/tile_view.hpp"
#include "tilepose/plan/tuning.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// Numbered as the programs' flags are.
enum class pipeline_choice {
  best = -1,  // as the tuning row says
  portable,
  transposing_reads,  // wherever they can be used, however badly the tiles are filled
};

class span_memo;

/// The most workspace that a transpose in place needs, unless 2% of its tensor is more.
inline constexpr std::int64_t small_workspace_bytes = 32 << 20;

struct plan_options {
  constexpr explicit plan_options(gpu planned_for) : target(planned_for), aim(tuning_for(planned_for)) {}

  gpu target;
  tuning aim;
  pipeline_choice pipeline = pipeline_choice::best;
  std::int64_t max_blocks = max_grid_x;  // of one launch. Lowered, it shows on small tensors how huge ones are split
  span_memo* memo = nullptr;             // where to keep plans that are slow to make
  std::int64_t small_workspace_bytes = detail::small_workspace_bytes;  // lowered, small tensors take every method
  bool is_small_piece = false;  // of a group, and too small to be worth a launch of the span kernel

  [[nodiscard]] constexpr const memory_geometry& memory() const { return traits_of(target).memory; }
  [[nodiscard]] constexpr const compute_unit& unit() const { return traits_of(target).unit; }

  /// Whether blocks with so much shared memory leave a unit the waves that the tuning asks for.
  [[nodiscard]] constexpr bool keeps_waves(int shared_bytes, int threads) const {
    return aim.least_waves == 0 || unit().waves_with(shared_bytes, threads) >= aim.least_waves;
  }
};

enum class kernel_kind { tile, word, fitted, channel, plane, byte, span, direct };

/// A transpose_policy and an edge mode, as data.
struct tile_spec {
  int rows, cols;
  int rows_per_thread, cols_per_thread;
  int load_bytes, store_bytes;
  pipeline exchange;
  edges edge;
  bool folds;  // it is the folded kernel, and so takes any outer axes too
};

/// What the planner needs to know of one compiled kernel.
struct kernel_spec {
  kernel_kind kind;
  int unit_bytes;  // of an input element
  int threads;     // for the span kernel, the most
  int static_shared_bytes = 0;
  bool moves_bits = false;  // it may take its elements as bytes, or as wider units
  bool needs_coordinates = false;
  bool can_rotate = false;
  int items = 1;  // for the direct kernel, the most elements of a thread
  tile_spec tile = {};
};

class kernel_list {
 public:
  constexpr kernel_list(const kernel_spec* all, int how_many) : specs(all), count(how_many) {
    for (int i = count; i-- > 0;) {
      const kernel_spec& spec = specs[i];
      if (has_slot(spec.unit_bytes))
        after_first_[static_cast<int>(spec.kind)][spec.unit_bytes] = static_cast<std::uint8_t>(i + 1);
    }
  }

  const kernel_spec* specs;
  int count;

  /// The number of the first such kernel, or -1.
  [[nodiscard]] constexpr int find(kernel_kind kind, int unit_bytes) const {
    if (has_slot(unit_bytes)) return after_first_[static_cast<int>(kind)][unit_bytes] - 1;
    return specs[0].kind == kind && specs[0].unit_bytes == unit_bytes ? 0 : -1;  // a larger element has one kernel
  }

 private:
  static constexpr bool has_slot(int unit_bytes) { return unit_bytes <= widest_access; }

  /// For each kind and unit, one more than the number of its first kernel, so that 0 means none.
  std::uint8_t after_first_[static_cast<int>(kernel_kind::direct) + 1][widest_access + 1] = {};
};

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
