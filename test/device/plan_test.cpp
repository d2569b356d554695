// A plan is made without buffers, and runs on any that have its alignment.
#include <gtest/gtest.h>

#include <cstring>
#include <type_traits>

#include "support/checks.hpp"
#include "tilepose/tilepose.hpp"

namespace support {
namespace {

using namespace tilepose::detail;

static_assert(std::is_trivially_copyable_v<launch_plan>);

const kernel_table& kernels() { return transpose_work<std::uint16_t, std::uint16_t>().kernels; }

/// Plans a transpose of 2-byte elements that start `offset` bytes past a multiple of 256, and runs it twice.
void plan_once_and_run(checker& check, const plan_options& options, std::int64_t rows, std::int64_t cols, int offset) {
  move_problem problem(offset, 2, offset, 2);
  problem.add({rows, rows, 2 * cols, 2, 0});
  problem.add({cols, cols, 2, 2 * rows, 0});
  const launch_plan plan = make_plan(problem, kernels(), options);
  ASSERT_FALSE(plan.is_split());
  const plan_description text = describe(plan, kernels().specs[plan.kernel]);
  const auto run = [&](const view& in, const view& out) {
    const tilepose::status result = kernels().functions[plan.kernel].run(plan, {in.data, out.data, nullptr}, nullptr);
    return outcome{result.ok() ? "success" : "failure", result.message(), 1, text.kernel};
  };
  for (const std::size_t further : {0, 256}) {
    const placement where{offset + further};
    EXPECT_TRUE(check.moves(element_of_size(2), dense({rows, cols}, where), dense({cols, rows}, where), {1, 0}, run));
  }
}

TEST(Plan, RunsOnAnyBuffersOfItsAlignment) {
  plan_options options(current_gpu());
  checker check;
  plan_once_and_run(check, options, 5, 7, 6);
  options.aim.small_bytes = 0;
  plan_once_and_run(check, options, 256, 128, 0);
  plan_once_and_run(check, options, 211, 59, 6);
  plan_once_and_run(check, options, 3, 1024, 16);
  plan_once_and_run(check, options, 1009, 3, 6);
  plan_once_and_run(check, options, 211, 17, 6);
  EXPECT_TRUE(check.reached({"tile", "word", "channel", "plane", "span", "direct"}));
}

}  // namespace
}  // namespace support
