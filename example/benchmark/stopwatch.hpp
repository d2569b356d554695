#pragma once

#include "calls.hpp"
#include "common/stopwatch.hpp"

namespace tile_benchmark {

class stopwatch {
 public:
  stopwatch(tilepose::stream_t stream, int rounds, int repeats) : stream_(stream), plan_{1, rounds, repeats} {}

  // The device's time for one call, as the median of the rounds.
  [[nodiscard]] double on_stream(const call& work) const { return common::device_ms(stream_, plan_, work); }
  /// The graph has the calls in turn, each as often as the others.
  [[nodiscard]] double from_graph(const std::vector<call>& turns) const;

  struct host_times {
    double work_ms, reference_ms;
  };
  /// The host's time for one call of each. The cost of a launch drifts, so the two take turns, round by round.
  [[nodiscard]] host_times on_host(const call& work, const call& reference) const;

 private:
  [[nodiscard]] double host_round(const call& work) const;

  tilepose::stream_t stream_;
  common::timing_plan plan_;
};

}  // namespace tile_benchmark
