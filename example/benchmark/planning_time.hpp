// The host's time for checking and planning a call, without its launch.
#pragma once

#include <iosfwd>
#include <vector>

#include "bench_case.hpp"

namespace tile_benchmark {

/// A table with a line for each rank. Cases with an operation are left out.
void print_planning_times(std::ostream& text, const std::vector<bench_case>& cases);

}  // namespace tile_benchmark
