// Lanes of a wave trade values in shuffles and transposing reads. Each offers its value and waits. When a whole group
// has come, its offers are shown and its lanes go on.
#pragma once

#include "tilepose/platform/access.hpp"
#include "tilepose/platform/emulator/fiber.hpp"

#if defined(TILEPOSE_PLATFORM_EMULATOR)
TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Bit l stands for lane l.
using lane_set = std::uint64_t;

constexpr lane_set only_lane(unsigned lane) { return lane_set{1} << lane; }

/// Whom a lane waits for. Without a mask, those are the lanes that come to the same line.
struct meeting {
  lane_set mask = 0;
  int line = 0;
};

struct wave_seat {
  meeting asked;
  packet<widest_access> offered, shown;
  lane_set met;
};

/// One wave's seats. Its threads from `first_thread` on have all stopped: they wait here, at a barrier, or have ended.
struct stopped_wave {
  wave_seat* seats;
  unsigned first_thread;
  lane_set waiting = 0;
  lane_set alive = 0;

  /// Shows the offers of each group that is complete, and returns their lanes.
  [[nodiscard]] lane_set release() const {
    lane_set released = 0;
    for (lane_set left = waiting; left != 0; left &= (left - 1) & ~released) {
      const lane_set group = complete_group_of(__builtin_ctzll(left));
      for (lane_set rest = group; rest != 0; rest &= rest - 1) {
        wave_seat& seat = seats[__builtin_ctzll(rest)];
        seat.shown = seat.offered;
        seat.met = group;
      }
      released |= group;
    }
    if (waiting != 0 && released == 0) {
      emulator_stop("split wave: thread %u waits for lanes of its mask that do not come",
                    first_thread + __builtin_ctzll(waiting));
    }
    return released;
  }

 private:
  /// Empty if a lane is still missing.
  [[nodiscard]] lane_set complete_group_of(unsigned lane) const {
    const meeting& asked = seats[lane].asked;
    const lane_set group = asked.mask == 0 ? waiting : asked.mask & alive;
    if ((group & only_lane(lane)) == 0) emulator_stop("thread %u is not in its own mask", first_thread + lane);
    if ((group & ~waiting) != 0) return 0;
    for (lane_set rest = group; rest != 0; rest &= rest - 1) {
      const meeting& other = seats[__builtin_ctzll(rest)].asked;
      if (other.mask != asked.mask) return 0;
      if (asked.mask != 0 || other.line == asked.line) continue;
      emulator_stop("split wave: its lanes shuffle without a mask at lines %d and %d", asked.line, other.line);
    }
    return group;
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
#endif
