#include "planning_time.hpp"

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <map>
#include <ostream>

#include "calls.hpp"
#include "common/median.hpp"

namespace tile_benchmark {
namespace {

/// The least of a few rounds, since other processes only ever add to it.
double microseconds(const call& work) {
  using clock = std::chrono::steady_clock;
  constexpr int repeats = 50;
  auto least = clock::duration::max();
  for (int round = 0; round < 5; ++round) {
    const clock::time_point start = clock::now();
    for (int i = 0; i < repeats; ++i) work();
    least = std::min(least, clock::now() - start);
  }
  return std::chrono::duration<double, std::micro>(least).count() / repeats;
}

}  // namespace

void print_planning_times(std::ostream& text, const std::vector<bench_case>& cases) {
  struct times {
    std::vector<double> first, again;
  };
  std::map<std::size_t, times> by_rank;
  for (const bench_case& c : cases) {
    if (c.op != operation::move) continue;
    by_rank[c.shape.size()].first.push_back(microseconds(planning_call(c, memo::unused)));
    by_rank[c.shape.size()].again.push_back(microseconds(planning_call(c, memo::used)));
  }
  text << "Microseconds to check and plan a plain move, the first time and again.\n"
       << "rank  cases  first: median  worst  again: median  worst\n"
       << std::fixed << std::setprecision(2);
  for (const auto& [rank, found] : by_rank) {
    text << std::setw(4) << rank << std::setw(7) << found.first.size();
    for (const std::vector<double>* each : {&found.first, &found.again}) {
      text << std::setw(15) << common::median(*each) << std::setw(7) << *std::max_element(each->begin(), each->end());
    }
    text << '\n';
  }
}

}  // namespace tile_benchmark
