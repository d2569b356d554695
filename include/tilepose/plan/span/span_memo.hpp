// A span plan can take longer to make than a launch does, and a program's shapes come again and again. So the latest
// plans are kept. A memo never changes a result, allocates or waits.
#pragma once

#include <new>

#include "tilepose/core/maybe.hpp"
#include "tilepose/plan/launch_plan.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// The numbers of a list's two kernels for spans. It may lack either, which is then -1.
struct span_kernels {
  int span, byte;
};

/// Any number of threads may share one. It is empty when all its bytes are 0, as those of a static one are.
class span_memo {
 public:
  /// What make() returns. That may depend on the problem, the kernels' numbers, the span kernel's two flags, the
  /// target, the tuning and max_blocks, and on nothing else.
  template <class Make>
  maybe<launch_plan> recall(const move_problem& problem, const kernel_spec& spec, span_kernels kernels,
                            const plan_options& options, Make make) {
    if (problem.rank > most_axes) return make();
    const key wanted = key_of(problem, spec, kernels, options);
    slot& place = slots_[hash_of(wanted, problem)];
    if (__atomic_test_and_set(&place.busy, __ATOMIC_ACQUIRE)) return make();  // another thread has it
    if (__builtin_memcmp(&place.of, &wanted, sizeof wanted) != 0) {
      new (place.plan) result(make());
      __builtin_memcpy(&place.of, &wanted, sizeof wanted);
    }
    const result found = *std::launder(reinterpret_cast<const result*>(place.plan));
    __atomic_clear(&place.busy, __ATOMIC_RELEASE);
    return found;
  }

 private:
  using result = maybe<launch_plan>;
  static constexpr int most_axes = 8;
  static constexpr int slot_bits = 6;

  /// Never all 0, since an element has bytes.
  struct key {
    std::int64_t numbers[13];
    int aim[(sizeof(tuning) + 7) / 8 * 2];
    move_axis axes[most_axes];
  };

  struct slot {
    bool busy;
    key of;
    alignas(result) unsigned char plan[sizeof(result)];
  };

  static key key_of(const move_problem& problem, const kernel_spec& spec, span_kernels kernels,
                    const plan_options& options) {
    key all{{problem.in_start, problem.out_start, problem.in_bytes, problem.out_bytes, problem.index_origin,
             problem.rank, kernels.span, kernels.byte, spec.needs_coordinates ? 1 : 0, spec.moves_bits ? 1 : 0,
             spec.can_rotate ? 1 : 0, static_cast<int>(options.target), options.max_blocks},
            {},
            {}};
    __builtin_memcpy(all.aim, &options.aim, sizeof(tuning));
    for (int k = 0; k < problem.rank; ++k) all.axes[k] = problem.axes[k];
    return all;
  }

  static std::uint64_t hash_of(const key& all, const move_problem& problem) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    std::uint64_t hash = 0;
    for (const std::int64_t number : all.numbers) hash = hash * 31 + number;
    for (const move_axis& axis : problem) {
      hash = (((hash + axis.extent) * golden_ratio + axis.in_stride) * 31 + axis.out_stride) * golden_ratio;
    }
    return hash >> (64 - slot_bits);
  }

  slot slots_[1 << slot_bits];
};

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
