// Whether some sum of whole steps lands in an interval: the question behind every overlap check.
#pragma once

#include "tilepose/core/move_problem.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

inline std::int64_t greatest_common_divisor(std::int64_t a, std::int64_t b) {
  return b == 0 ? a : greatest_common_divisor(b, a % b);
}

/// The x from 0 to `modulus` - 1 for which factor * x equals `value` modulo that. `factor` is coprime to it.
inline std::int64_t divide_modulo(std::int64_t value, std::int64_t factor, std::int64_t modulus) {
  __extension__ using wide = __int128;
  if (factor % modulus == 0) return 0;  // the modulus is 1
  // If factor * x = value + modulus * y, then modulus * y equals -value modulo the factor: a smaller problem.
  factor %= modulus;
  value %= modulus;
  const std::int64_t y = divide_modulo(factor - value % factor, modulus, factor);
  return static_cast<std::int64_t>((value + wide{modulus} * y) / factor % modulus);
}

/// The question is hard in general, so the search has a budget. Two stepped slices of one dense tensor give at most two
/// sizes of step for each of its axes. Such a pair is solved at once, so these take a few tries for each axis.
class step_sums {
 public:
  /// Allows 0 to `most` steps of this size. Sums count from the lowest one, so the sign does not matter.
  void allow(std::int64_t size, std::int64_t most) {
    size = magnitude(size);
    if (size == 0 || most == 0) return;
    for (int i = 0; i < count_; ++i) {
      if (steps_[i].size != size) continue;
      steps_[i].most += most;
      return;
    }
    int at = count_++;
    for (; at > 0 && steps_[at - 1].size > size; --at) steps_[at] = steps_[at - 1];
    steps_[at] = {size, most, 0, 0, {}};
  }

  /// True also once `budget` has run out. Call it once.
  bool may_reach(std::int64_t low, std::int64_t high, int& budget) {
    std::int64_t reach = 0;
    std::int64_t common = 0;
    for (int i = 0; i < count_; ++i) {
      steps_[i].reach_below = reach;
      reach += steps_[i].size * steps_[i].most;
      steps_[i].divisor = common = greatest_common_divisor(steps_[i].size, common);
    }
    return search(count_ - 1, low, high, budget);
  }

 private:
  static constexpr int remembered = 4;

  struct step {
    std::int64_t size, most;
    std::int64_t reach_below;              // the largest sum of the smaller steps
    std::int64_t divisor;                  // of this step and all smaller ones
    std::int64_t missed_lows[remembered];  // of the latest searches from here that failed. Different ways lead to them
  };

  /// The multiples of `unit`, up to `most` of them, after which the smaller steps could still reach the interval.
  struct candidates {
    candidates(std::int64_t low, std::int64_t high, std::int64_t size, std::int64_t most, std::int64_t reach_below)
        : unit(size), first(divide_up(greater(low - reach_below, 0), size)), last(lesser(high / size, most)) {}
    std::int64_t unit, first, last;
  };

  /// Whether so many steps of `a` and of `b` add up to `total` times `unit`, their greatest common divisor.
  static bool is_sum_of(const step& a, const step& b, std::int64_t unit, std::int64_t total) {
    const std::int64_t a_size = a.size / unit;
    const std::int64_t b_size = b.size / unit;
    const std::int64_t least = divide_up(greater(total - b_size * b.most, 0), a_size);  // steps of `a`
    const std::int64_t most = lesser(total / a_size, a.most);
    return least <= most && divide_modulo(total - least * a_size, a_size, b_size) <= most - least;
  }

  /// With steps 0 to i.
  bool search(int i, std::int64_t low, std::int64_t high, int& budget) {
    if (high < 0) return false;
    if (low <= 0) return true;
    if (i < 0 || high - high % steps_[i].divisor < low) return false;
    step& top = steps_[i];
    for (const std::int64_t missed : top.missed_lows) {
      if (missed == low) return false;
    }

    // Try each count of the largest step or, if those are fewer, each total of the largest two.
    candidates tries(low, high, top.size, top.most, top.reach_below);
    bool paired = false;
    if (i > 0 && tries.last > tries.first) {
      const step& next = steps_[i - 1];
      const std::int64_t unit = greatest_common_divisor(top.size, next.size);
      const candidates totals(low, high, unit, (top.size * top.most + next.size * next.most) / unit, next.reach_below);
      paired = totals.last - totals.first < tries.last - tries.first;
      if (paired) tries = totals;
    }
    for (std::int64_t n = tries.first; n <= tries.last; ++n) {
      if (--budget < 0) return true;
      if (paired && !is_sum_of(top, steps_[i - 1], tries.unit, n)) continue;
      if (search(paired ? i - 2 : i - 1, low - n * tries.unit, high - n * tries.unit, budget)) return true;
    }
    for (int k = remembered - 1; k > 0; --k) top.missed_lows[k] = top.missed_lows[k - 1];
    top.missed_lows[0] = low;
    return false;
  }

  int count_ = 0;
  step steps_[2 * move_problem::max_axes];
};

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
