#include "stopwatch.hpp"

#include <chrono>
#include <vector>

namespace tile_benchmark {
namespace {

// Calls that last microseconds are timed in bursts, short enough that the device's queue never makes the host wait.
constexpr int burst = runtime::is_emulated ? 1 : 200;

}  // namespace

double stopwatch::from_graph(const std::vector<call>& turns) const {
  const std::size_t calls = (burst + turns.size() - 1) / turns.size() * turns.size();
  turns.front()();  // a kernel is loaded at its first launch
  const runtime::graph recorded(stream_, [&] {
    for (std::size_t i = 0; i < calls; ++i) turns[i % turns.size()]();
  });
  return on_stream([&] { recorded.replay(); }) / static_cast<double>(calls);
}

stopwatch::host_times stopwatch::on_host(const call& work, const call& reference) const {
  work();
  reference();
  std::vector<double> work_rounds(plan_.rounds * plan_.repeats);
  std::vector<double> reference_rounds(work_rounds.size());
  for (std::size_t i = 0; i < work_rounds.size(); ++i) {
    reference_rounds[i] = host_round(reference);
    work_rounds[i] = host_round(work);
  }
  runtime::synchronize(stream_);
  return {common::median(work_rounds), common::median(reference_rounds)};
}

double stopwatch::host_round(const call& work) const {
  using clock = std::chrono::steady_clock;
  runtime::synchronize(stream_);
  const clock::time_point start = clock::now();
  for (int i = 0; i < burst; ++i) work();
  return std::chrono::duration<double, std::milli>(clock::now() - start).count() / burst;
}

}  // namespace tile_benchmark
