// How the programs time work on the device.
#pragma once

#include <functional>
#include <vector>

#include "common/median.hpp"
#include "common/runtime.hpp"

namespace common {

struct timing_plan {
  std::int64_t warmup;   ///< untimed calls, which also let the host get ahead of the device
  int rounds;            ///< the median round counts
  std::int64_t repeats;  ///< calls in each round
};

/// The device's time for one call of `work`, which queues on `stream`. Nothing waits until all rounds are queued, so
/// the device never idles.
inline double device_ms(tilepose::stream_t stream, const timing_plan& plan, const std::function<void()>& work) {
  std::vector<runtime::timer> timers(plan.rounds);
  for (std::int64_t i = 0; i < plan.warmup; ++i) work();
  for (runtime::timer& timer : timers) {
    timer.start(stream);
    for (std::int64_t i = 0; i < plan.repeats; ++i) work();
    timer.stop(stream);
  }
  std::vector<double> rounds;
  rounds.reserve(timers.size());
  for (const runtime::timer& timer : timers) rounds.push_back(timer.elapsed_ms() / static_cast<double>(plan.repeats));
  return median(rounds);
}

}  // namespace common
