// The planner alone, for every target. No memory is behind the addresses, so a tensor may have any size.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <vector>

#include "tilepose/plan/planner.hpp"

namespace planner_tests {

using namespace tilepose;
using namespace tilepose::detail;
using indices = std::vector<std::int64_t>;

struct call {
  int bytes;
  indices extents, axes;
  indices in_strides = {};   // dense if empty
  int offset = 0;            // of both pointers, in elements
  int out_bytes = 0;         // if not 0, an operation converts to elements of this size
  std::int64_t padding = 0;  // that the operation adds to input axis 0
};

/// A dense matrix. Axis 0 is its rows, which are contiguous in the output, and axis 1 its columns.
move_problem matrix(std::int64_t rows, std::int64_t cols, int bytes);

/// The kernels that permute has for a call.
kernel_list kernels_for(const call& c, gpu target);

using launch_visitor =
    std::function<void(const move_problem& part, const launch_plan& plan, const kernel_spec& kernel)>;

/// Visits each launch that a host call would make.
void each_launch(const call& c, gpu target, const launch_visitor& visit);

class Planner : public testing::TestWithParam<gpu_traits> {  // NOLINT(readability-identifier-naming)
 protected:
  const gpu target = GetParam().id;
};

}  // namespace planner_tests
